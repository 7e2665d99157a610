#include "worker/lint/source_rule.h"

#include "support/table.h"
#include "worker/lint/late_uses.h"
#include "worker/uses/callees.h"

namespace corosize {

llvm::ArrayRef<const SourceRule*> sourceRules() {
  static const SourceRule* const all[] = {
#include "SourceRule.inc"
  };
  return all;
}

void findHazards(const clang::FunctionDecl& function, const Analysis* analysis, const LintContext& context,
                 Lint& lint) {
  const Outline& outline = context.callees.outlineOf(function);
  std::optional<Paths> paths;
  lint.lateUses = findLateUses(function, analysis ? &paths.emplace(*analysis, context.naming) : nullptr, context);
  for (const clang::Stmt* stmt : outline.order())
    for (const SourceRule* rule : sourceRules())
      for (Hazard& hazard : rule->find({context, *stmt, function, outline, paths ? &*paths : nullptr})) {
        hazard.rule = rule->text.id;
        (rule->text.isOptional ? lint.suspects : lint.hazards).push_back(std::move(hazard));
      }
}

}  // namespace corosize
