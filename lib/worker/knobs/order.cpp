#include "worker/knobs/order.h"

#include <clang/AST/RecordLayout.h>

#include "support/error.h"
#include "worker/frontend/syntax.h"
#include "worker/tweaks/text.h"

namespace corosize {

using namespace clang;

namespace {

using Fields = std::vector<const FieldDecl*>;

Bytes alignOf(const FieldDecl* field) {
  return field->getASTContext().getDeclAlign(field, /*ForAlignof=*/true).getQuantity();
}

/// Where the members end, if they start at `offset`.
Bytes endOf(const Fields& fields, Bytes offset, const Naming& naming) {
  for (const FieldDecl* field : fields)
    if (!field->isZeroSize(naming.ast()))
      offset = llvm::alignTo(offset, std::max(alignOf(field), naming.alignOf(field->getType()))) +
               naming.sizeOf(field->getType());
  return offset;
}

/// Each declaration goes to the end of the class, where all that it names is known, and keeps its access. An
/// instantiation's members have the places of those that the template declares.
std::optional<std::vector<Edit>> reordering(const CXXRecordDecl& written, const Fields& order, const Naming& naming) {
  const SourceText code(written.getBraceRange().getEnd(), naming);
  const auto brace = code.exactSpan(written.getBraceRange().getEnd());
  std::vector<Edit> edits;
  std::string moved;
  for (const FieldDecl* field : order) {
    const auto own =
        llvm::find_if(written.fields(), [&](const FieldDecl* f) { return f->getLocation() == field->getLocation(); });
    const auto span = own == written.field_end() ? std::nullopt : code.declarationSpan((*own)->getSourceRange());
    if (!span || !brace || field->isAnonymousStructOrUnion() || !code[*span].ends_with(";") ||
        conflict(code.edit(*span, ""), edits))
      return std::nullopt;
    edits.push_back(code.edit(*span, ""));
    moved += text(" {0}: {1}", getAccessSpelling(field->getAccess()), code[*span]);
  }
  edits.push_back(code.edit({brace->begin, brace->begin}, moved));
  return edits;
}

}  // namespace

Knob orderKnob(const CXXRecordDecl& record, const Naming& naming) {
  Fields order(record.field_begin(), record.field_end());
  if (order.size() < 2 || record.isUnion() || record.isLambda() || isStandard(record) || record.hasAttr<PackedAttr>() ||
      record.hasAttr<MaxFieldAlignmentAttr>() ||
      llvm::any_of(order, [](const FieldDecl* field) { return field->isBitField(); }))
    return {};
  const ASTRecordLayout& layout = naming.ast().getASTRecordLayout(&record);
  const Bytes start =
      naming.ast().toCharUnitsFromBits(static_cast<std::int64_t>(layout.getFieldOffset(0))).getQuantity();
  const Bytes before = endOf(order, start, naming);
  llvm::stable_sort(order, [](const FieldDecl* a, const FieldDecl* b) { return alignOf(a) > alignOf(b); });
  const Bytes align = layout.getAlignment().getQuantity();
  const Bytes after = llvm::alignTo(endOf(order, start, naming), align);
  if (after >= llvm::alignTo(before, align)) return {};

  const CXXRecordDecl* pattern = record.getTemplateInstantiationPattern();
  const CXXRecordDecl& written = pattern ? *pattern : record;
  Knob knob{.kind = KnobKind::Type,
            .name = written.getQualifiedNameAsString(),
            .location = naming.locate(written.getLocation()),
            .caveat = Code::ChangesOrder,
            .hoped = llvm::alignTo(before, align) - after};
  const auto names = llvm::map_range(order, [](const FieldDecl* field) { return field->getName(); });
  const auto edits = reordering(written, order, naming);
  knob.settings = {{.change = text("order {0} as {1}", knob.name, llvm::join(names, ", ")),
                    .edits = edits.value_or(std::vector<Edit>())}};
  if (!edits) knob.obstacle = Code::CannotReorder;
  return knob;
}

}  // namespace corosize
