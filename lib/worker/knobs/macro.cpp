#include "worker/knobs/macro.h"

#include <clang/AST/DeclTemplate.h>

#include "support/error.h"
#include "worker/frontend/directives.h"
#include "worker/frontend/syntax.h"

namespace corosize {

using namespace clang;

namespace {

/// A small step, and one that shows what there is to win.
constexpr std::int64_t kDivisors[] = {2, 8};

/// The uses of macros that a token has come through, the innermost first, each as the place of the macro's name.
llvm::SmallVector<SourceLocation, 2> usesBehind(SourceLocation token, const SourceManager& sources) {
  llvm::SmallVector<SourceLocation, 2> uses;
  while (token.isMacroID()) {
    const bool isArgument = sources.isMacroArgExpansion(token);
    token = sources.getImmediateMacroCallerLoc(token);
    if (!isArgument) uses.push_back(token);
  }
  return uses;
}

}  // namespace

void MacroFinder::search(const TypeSourceInfo* written, QualType type) {
  if (written) TraverseTypeLoc(written->getTypeLoc());
  // A deduced type, or that of a temporary, keeps the template arguments as they were written elsewhere.
  TraverseType(type);
}

bool MacroFinder::VisitExpr(Expr* expr) {
  if (const auto* name = dyn_cast<DeclRefExpr>(expr)) follow(name->getDecl());
  const SourceManager& sources = preprocessor_.getSourceManager();
  const auto ends = usesBehind(expr->getEndLoc(), sources);
  // Parents come first, so the first expression that lies within a use is the macro's value.
  for (const SourceLocation use : usesBehind(expr->getBeginLoc(), sources)) {
    if (!llvm::is_contained(ends, use) || expr->isValueDependent()) continue;
    llvm::SmallString<64> buffer;
    const IdentifierInfo* name = preprocessor_.getIdentifierInfo(
        Lexer::getSpelling(sources.getSpellingLoc(use), buffer, sources, preprocessor_.getLangOpts()));
    const MacroInfo* macro = preprocessor_.getMacroDefinitionAtLoc(name, sources.getExpansionLoc(use)).getMacroInfo();
    const auto value = expr->getIntegerConstantExpr(naming_.ast());
    if (macro && macro->isObjectLike() && value && value->tryExtValue() && seen_.insert(macro).second)
      note(name->getName(), *macro, value->getExtValue());
  }
  return true;
}

bool MacroFinder::VisitTypedefType(TypedefType* type) {
  follow(type->getDecl());
  return true;
}

bool MacroFinder::VisitUsingType(UsingType* type) {
  follow(type->getDecl()->getTargetDecl());
  return true;
}

bool MacroFinder::VisitTemplateSpecializationType(TemplateSpecializationType* type) {
  const TemplateDecl* pattern = type->getTemplateName().getAsTemplateDecl();
  if (!pattern) return true;
  if (const auto* alias = dyn_cast<TypeAliasTemplateDecl>(pattern)) follow(alias->getTemplatedDecl());
  const llvm::ArrayRef<const NamedDecl*> parameters = std::as_const(*pattern->getTemplateParameters()).asArray();
  for (const NamedDecl* defaulted :
       parameters.drop_front(std::min(parameters.size(), type->template_arguments().size())))
    follow(defaulted);
  return true;
}

void MacroFinder::follow(const NamedDecl* decl) {
  if (isStandard(*decl) || !seen_.insert(decl).second) return;
  if (const auto* alias = dyn_cast<TypedefNameDecl>(decl))
    search(alias->getTypeSourceInfo(), alias->getUnderlyingType());
  else if (const auto* constant = dyn_cast<VarDecl>(decl))
    TraverseStmt(const_cast<Expr*>(constant->getAnyInitializer()));
  else if (const auto* enumerator = dyn_cast<EnumConstantDecl>(decl))
    TraverseStmt(const_cast<Expr*>(enumerator->getInitExpr()));
  else if (const auto* parameter = dyn_cast<NonTypeTemplateParmDecl>(decl);
           parameter && parameter->hasDefaultArgument())
    TraverseTemplateArgumentLoc(parameter->getDefaultArgument());
}

/// None if no flag can change it.
std::vector<llvm::StringRef> MacroFinder::namesThatSet(llvm::StringRef name, const MacroInfo& macro) const {
  const SourceManager& sources = preprocessor_.getSourceManager();
  if (sources.isWrittenInCommandLineFile(macro.getDefinitionLoc())) return {name};
  const auto [file, offset] = sources.getDecomposedLoc(macro.getDefinitionLoc());
  const std::vector<Directives::Define> defines = readDirectives(file, preprocessor_).defines;
  const auto* own = &*std::prev(llvm::partition_point(defines, [&](const auto& d) { return d.offset < offset; }));
  if (own->asked == name) return {name};
  if (own->asked.empty() || !own->isAlone || preprocessor_.isMacroDefined(own->asked)) return {};
  // A condition that picks one of two values is a switch with a meaning of its own, such as NDEBUG.
  const auto other = llvm::find_if(defines, [&](const auto& d) { return d.name == name && &d != own; });
  if (other == defines.end()) return {own->asked, name};
  return llvm::is_contained(other->words, own->asked) ? std::vector{own->asked} : std::vector<llvm::StringRef>();
}

void MacroFinder::note(llvm::StringRef name, const MacroInfo& macro, std::int64_t value) {
  const SourceManager& sources = preprocessor_.getSourceManager();
  const SourceLocation where = macro.getDefinitionLoc();
  // A reserved name belongs to the compiler or the C library, whose compiled code would not follow.
  if (value < kDivisors[0] || name.starts_with("_") || where.isInvalid() || sources.isWrittenInBuiltinFile(where))
    return;
  const bool isFlag = sources.isWrittenInCommandLineFile(where);
  const bool isLibrary = !isFlag && sources.isInSystemHeader(where);
  Knob knob{.kind = KnobKind::Macro,
            .name = name.str(),
            .location = isFlag ? Location() : naming_.locate(where),
            .caveat = reason(Code::ChangesBehaviour, int{isLibrary}, name, value),
            .hoped = static_cast<Bytes>(value)};
  const std::vector<llvm::StringRef> names = namesThatSet(name, macro);
  if (names.empty() && isLibrary) return;
  if (names.empty()) knob.obstacle = Code::NotSettable;
  for (const std::int64_t divisor : kDivisors) {
    if (names.empty() || value < divisor) break;
    Setting& setting = knob.settings.emplace_back();
    for (const llvm::StringRef set : names) setting.flags.push_back(text("-D{0}={1}", set, value / divisor));
    setting.change = llvm::join(setting.flags, " ");
  }
  knobs_.push_back(std::move(knob));
}

}  // namespace corosize
