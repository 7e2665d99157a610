#include "worker/pointers/library_types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace corosize {

using namespace clang;

namespace {

/// They own their elements, and their destructors do no more than destroy those and free memory.
constexpr llvm::StringLiteral kContainers =
    " basic_string vector deque list forward_list map multimap set multiset unordered_map unordered_multimap"
    " unordered_set unordered_multiset stack queue priority_queue unique_ptr basic_ostringstream"
    " basic_istringstream basic_stringstream basic_regex path ";

/// They hold their template arguments by value, and nothing else.
constexpr llvm::StringLiteral kValues =
    " array optional variant expected pair tuple allocator default_delete char_traits less greater equal_to hash"
    " regex_traits ";

/// They copy the text that they are given, but destroying one can be seen.
constexpr llvm::StringLiteral kStreams =
    " basic_ostream basic_istream basic_iostream basic_ios ios_base basic_ofstream basic_ifstream basic_fstream ";
constexpr llvm::StringLiteral kExceptions =
    " runtime_error logic_error invalid_argument out_of_range length_error domain_error system_error ";

/// They point only to what lives as long as the program, or to a thrown object.
constexpr llvm::StringLiteral kTokens = " error_code error_condition exception_ptr source_location ";

/// They point to the type of their first argument, or to what it points to, and only read and copy.
constexpr llvm::StringLiteral kViews =
    " basic_string_view span initializer_list basic_format_string back_insert_iterator reverse_iterator"
    " __normal_iterator _Deque_iterator _List_iterator _List_const_iterator _Fwd_list_iterator"
    " _Fwd_list_const_iterator _Rb_tree_iterator _Rb_tree_const_iterator _Node_iterator _Node_const_iterator"
    " __wrap_iter ";
constexpr llvm::StringLiteral kNumbers =
    " duration time_point complex monostate nullopt_t _Setw _Setprecision _Setfill ";

void appendTypes(llvm::ArrayRef<TemplateArgument> arguments, Types& types) {
  for (const TemplateArgument& argument : arguments) {
    if (argument.getKind() == TemplateArgument::Type) types.push_back(argument.getAsType());
    if (argument.getKind() == TemplateArgument::Pack) appendTypes(argument.pack_elements(), types);
  }
}

bool isOneOf(llvm::StringRef list, const CXXRecordDecl& record) {
  return listed(list, identifierOf(&record)) && isFromLibrary(record);
}

using Seen = llvm::SmallPtrSet<const Decl*, 8>;

bool onlyFrees(QualType type, Seen& open) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record) return true;
  if (!record->hasDefinition()) return false;
  if (record->hasTrivialDestructor() || !open.insert(record).second) return true;
  const auto frees = [&](QualType part) { return onlyFrees(part, open); };
  if (isOneOf(kValues, *record)) return llvm::all_of(templateTypes(record), frees);
  if (isOneOf(kContainers, *record)) {
    // The last argument is the deleter or the allocator, and any but the default one may do anything.
    const Types parts = templateTypes(record);
    const CXXRecordDecl* helper = parts.size() > 1 ? parts.back()->getAsCXXRecordDecl() : nullptr;
    return (parts.size() < 2 || (helper && (isOneOf(kValues, *helper) || isOneOf(kContainers, *helper)))) &&
           !ownsUnknownType(*record) && llvm::all_of(parts, frees) &&
           !(isOneOf(" unique_ptr ", *record) &&
             hasOwnAllocator(parts.front()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl()));
  }
  const CXXDestructorDecl* destructor = record->getDestructor();
  const auto* body = dyn_cast_or_null<CompoundStmt>(destructor ? destructor->getBody() : nullptr);
  return (!destructor || !destructor->isUserProvided() || (body && body->body_empty())) &&
         llvm::all_of(record->bases(), [&](const CXXBaseSpecifier& base) { return frees(base.getType()); }) &&
         llvm::all_of(record->fields(), [&](const FieldDecl* field) { return frees(field->getType()); });
}

/// Whether the program defines an operator for `type` beside it, which the library finds by its arguments.
bool hasFreeOperator(const TagDecl& type) {
  ASTContext& ast = type.getASTContext();
  const auto takesIt = [&](const NamedDecl* found) {
    const FunctionDecl* function = found->getUnderlyingDecl()->getAsFunction();
    return function && !isFromLibrary(*function) &&
           llvm::any_of(function->parameters(), [&](const ParmVarDecl* parameter) {
             const QualType taken = parameter->getType().getNonReferenceType();
             return taken->isDependentType() || declaresSameEntity(taken->getAsTagDecl(), &type);
           });
  };
  return llvm::any_of(llvm::seq<int>(OO_Plus, NUM_OVERLOADED_OPERATORS), [&](int kind) {
    const DeclarationName name = ast.DeclarationNames.getCXXOperatorName(OverloadedOperatorKind(kind));
    return llvm::any_of(type.getEnclosingNamespaceContext()->lookup(name), takesIt);
  });
}

bool isInert(QualType type, bool followsPointers, Seen& seen) {
  const Type* core = type->getBaseElementTypeUnsafe();
  if (core->isReferenceType() || core->isFunctionType() || core->isFunctionPointerType() || core->isMemberPointerType())
    return false;
  // A stream keeps the stream that it is tied to.
  if (core->isPointerType())
    return !followsPointers ||
           (!isStream(core->getPointeeCXXRecordDecl()) && isInert(core->getPointeeType(), true, seen));
  const TagDecl* tag = core->getAsTagDecl();
  if (!tag || !seen.insert(tag).second) return true;
  const auto* record = dyn_cast<CXXRecordDecl>(tag);
  if (!record) return isFromLibrary(*tag) || !hasFreeOperator(*tag);
  if (!record->hasDefinition()) return false;
  const auto inert = [&](QualType part) { return isInert(part, false, seen); };
  if (isOneOf(kViews, *record)) return isInert(templateTypes(record).front(), followsPointers, seen);
  if (isFromLibrary(*record))
    return isOneOf(kNumbers, *record) || (ownedElements(*record) && llvm::all_of(templateTypes(record), inert));
  const auto isCode = [](const Decl* member) {
    return !member->isImplicit() && isa<FunctionDecl, FunctionTemplateDecl, FriendDecl>(member);
  };
  // A default member initialiser is code too, and can take the object's own address.
  const auto isData = [&](const FieldDecl* field) {
    const Expr* init = field->getInClassInitializer();
    return inert(field->getType()) &&
           (!field->hasInClassInitializer() ||
            (init && !init->isValueDependent() && init->isEvaluatable(record->getASTContext())));
  };
  return !record->isLambda() && !hasFreeOperator(*record) && llvm::none_of(record->decls(), isCode) &&
         llvm::all_of(record->bases(), [&](const CXXBaseSpecifier& base) { return inert(base.getType()); }) &&
         llvm::all_of(record->fields(), isData);
}

}  // namespace

bool listed(llvm::StringRef list, llvm::StringRef name) {
  return !name.empty() && list.contains(" " + name.str() + " ");
}

Types templateTypes(const CXXRecordDecl* record) {
  Types types;
  if (const auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record))
    appendTypes(instance->getTemplateArgs().asArray(), types);
  return types;
}

bool isFromLibrary(const Decl& decl) {
  const auto* record = dyn_cast<CXXRecordDecl>(&decl);
  const Decl* pattern = record ? record->getTemplateInstantiationPattern() : nullptr;
  return isStandard(decl) &&
         decl.getASTContext().getSourceManager().isInSystemHeader((pattern ? pattern : &decl)->getLocation());
}

bool hasEntries(const CXXRecordDecl& record) {
  return isOneOf(kContainers, record) || isOneOf(kStreams, record) || isOneOf(kExceptions, record);
}

bool isStream(const CXXRecordDecl* record) {
  return record && (isOneOf(kStreams, *record) ||
                    (isOneOf(kContainers, *record) && identifierOf(record).ends_with("stringstream")));
}

std::optional<Types> ownedElements(const CXXRecordDecl& record) {
  const llvm::StringRef name = identifierOf(&record);
  // The C library's FILE and Boost's error code are as good as the standard's.
  if (name == "_IO_FILE" || (name == "error_code" && record.getQualifiedNameAsString() == "boost::system::error_code"))
    return Types{};
  if (hasEntries(record) || isOneOf(kValues, record) || isOneOf(kTokens, record)) return templateTypes(&record);
  return std::nullopt;
}

bool ownsUnknownType(const CXXRecordDecl& record) {
  if (!isOneOf(" unique_ptr ", record)) return false;
  const QualType target = templateTypes(&record).front();
  const CXXRecordDecl* base = target->getAsCXXRecordDecl();
  return target->isVoidType() || (base && base->hasDefinition() && base->isPolymorphic());
}

bool isInertElement(QualType type) {
  Seen seen;
  return isInert(type, /*followsPointers=*/false, seen);
}

bool isInertArgument(QualType type) {
  Seen seen;
  return isInert(type, /*followsPointers=*/true, seen);
}

bool namesOwnType(QualType type) {
  const TagDecl* tag = type.getNonReferenceType()->getPointeeOrArrayElementType()->getAsTagDecl();
  return tag && (!isFromLibrary(*tag) || llvm::any_of(templateTypes(dyn_cast<CXXRecordDecl>(tag)), namesOwnType));
}

bool destructorOnlyFrees(QualType type) {
  Seen open;
  return type->isReferenceType() || onlyFrees(type, open);
}

bool isPlain(QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record) return true;
  if (!record->hasDefinition()) return isFromLibrary(*record) && isOneOf(kValues, *record);
  if (!isFromLibrary(*record)) return record->isTrivial();
  return destructorOnlyFrees(type) && llvm::all_of(templateTypes(record), isPlain);
}

bool hasOwnAllocator(const CXXRecordDecl* record) {
  if (!record || !record->hasDefinition()) return false;
  for (const OverloadedOperatorKind op : {OO_New, OO_Delete, OO_Array_New, OO_Array_Delete})
    if (!record->lookup(record->getASTContext().DeclarationNames.getCXXOperatorName(op)).empty()) return true;
  return llvm::any_of(record->bases(), [](const CXXBaseSpecifier& base) {
    return hasOwnAllocator(base.getType()->getAsCXXRecordDecl());
  });
}

}  // namespace corosize
