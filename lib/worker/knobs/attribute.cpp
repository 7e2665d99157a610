#include "worker/knobs/attribute.h"

#include <clang/AST/DeclTemplate.h>

#include "support/error.h"
#include "worker/tasks/promise.h"
#include "worker/tweaks/text.h"

namespace corosize {

using namespace clang;

namespace {

constexpr const char* kAttribute = "[[clang::coro_await_elidable]]";

/// Empty brackets are valid, and so are empty places in their list. A macro that gives the attribute goes whole.
std::vector<Edit> removals(const CXXRecordDecl& written, const Naming& naming) {
  std::vector<Edit> edits;
  for (const TagDecl* declaration : written.redecls())
    for (const auto* attribute : declaration->specific_attrs<CoroAwaitElidableAttr>()) {
      const SourceRange range = naming.ast().getSourceManager().getExpansionRange(attribute->getRange()).getAsRange();
      const SourceText code(range.getBegin(), naming);
      if (const auto span = code.exactSpan(range)) edits.push_back(code.edit(*span, ""));
    }
  return edits;
}

/// It goes right after `class`, where it can stand in front of any other attribute.
std::vector<Edit> insertion(const CXXRecordDecl& written, const Naming& naming) {
  const SourceText code(written.getInnerLocStart(), naming);
  const auto keyword = code.exactSpan(written.getInnerLocStart());
  if (!keyword) return {};
  return {code.edit({keyword->end, keyword->end}, text(" {0}", kAttribute))};
}

}  // namespace

Knob attributeKnob(const FunctionDecl& coroutine, Callees& callees) {
  const Naming& naming = callees.naming;
  const CXXRecordDecl& task = *coroutine.getReturnType()->getAsCXXRecordDecl()->getDefinition();
  const CXXRecordDecl* pattern = task.getTemplateInstantiationPattern();
  const CXXRecordDecl& written = pattern ? *pattern : task;
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&task);
  const CXXRecordDecl* family = instance ? instance->getSpecializedTemplate()->getTemplatedDecl() : &written;
  if (family->hasDefinition()) family = family->getDefinition();

  Knob knob{.kind = KnobKind::Attribute,
            .name = family->getQualifiedNameAsString(),
            .location = naming.locate(family->getLocation())};
  if (task.hasAttr<CoroAwaitElidableAttr>()) {
    knob.settings = {
        {.change = text("remove {0} from {1}", kAttribute, knob.name), .edits = removals(written, naming)}};
    knob.caveat = Code::AllocatesAgain;
    return knob;
  }
  knob.settings = {{.change = text("{0} on {1}", kAttribute, knob.name), .edits = insertion(written, naming)}};
  knob.caveat = Code::HoldsChildThroughout;
  if (const Reason why = whyFrameMayOutliveTask(coroutine, callees); !why.empty())
    knob.obstacle = because(Code::UnsafeToElide, why);
  return knob;
}

}  // namespace corosize
