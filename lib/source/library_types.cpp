#include "source/library_types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace corosize {

using namespace clang;

namespace {

/// They own their elements, and their destructors do no more than destroy those and free memory.
constexpr llvm::StringLiteral kContainers =
    " basic_string vector deque list forward_list map multimap set multiset unordered_map unordered_multimap"
    " unordered_set unordered_multiset stack queue priority_queue valarray unique_ptr basic_ostringstream"
    " basic_istringstream basic_stringstream basic_regex path ";
/// They hold their template arguments by value, and nothing else.
constexpr llvm::StringLiteral kValues =
    " array optional variant expected pair tuple allocator default_delete char_traits less greater equal_to hash"
    " regex_traits ";
/// They point to nothing of the caller's, but destroying one can be seen.
constexpr llvm::StringLiteral kHandles =
    " basic_ostream basic_istream basic_iostream basic_ios ios_base basic_ofstream basic_ifstream basic_fstream"
    " error_code error_condition exception_ptr source_location"
    " runtime_error logic_error invalid_argument out_of_range length_error domain_error system_error ";
/// These classes and functions keep what they are given, or run unknown code with it.
constexpr llvm::StringLiteral kKeepers =
    " thread jthread async promise packaged_task future shared_future function move_only_function copyable_function"
    " function_ref any coroutine_handle stop_callback locale basic_streambuf basic_filebuf basic_stringbuf"
    " basic_spanbuf basic_spanstream basic_ospanstream basic_ispanstream basic_osyncstream basic_syncbuf strstream"
    " ostrstream istrstream strstreambuf memory_resource polymorphic_allocator monotonic_buffer_resource"
    " synchronized_pool_resource unsynchronized_pool_resource set_default_resource rdbuf imbue copyfmt pword"
    " register_callback notify_all_at_thread_exit make_exception_ptr throw_with_nested error_category ";

void appendTypes(llvm::ArrayRef<TemplateArgument> arguments, Types& types) {
  for (const TemplateArgument& argument : arguments) {
    if (argument.getKind() == TemplateArgument::Type) types.push_back(argument.getAsType());
    if (argument.getKind() == TemplateArgument::Pack) appendTypes(argument.pack_elements(), types);
  }
}

bool onlyFrees(QualType type, llvm::SmallPtrSetImpl<const Decl*>& open) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record) return true;
  if (!record->hasDefinition()) return false;
  if (record->hasTrivialDestructor() || !open.insert(record).second) return true;
  const auto frees = [&](QualType part) { return onlyFrees(part, open); };
  if (isStandard(*record) && (listed(kContainers, identifierOf(record)) || listed(kValues, identifierOf(record)))) {
    const Types parts = templateTypes(record);
    // A deleter or an allocator of the program's own may do anything, and so may a derived class's destructor.
    const auto isCustom = [](QualType part) {
      const CXXRecordDecl* helper = part->getAsCXXRecordDecl();
      return part->isFunctionPointerType() || (helper && (!isStandard(*helper) || keeps(helper)));
    };
    const bool pointer = identifierOf(record) == "unique_ptr";
    const bool allocates = listed(kContainers, identifierOf(record)) && parts.size() > 1;
    const CXXRecordDecl* pointee = pointer ? parts.front()->getAsCXXRecordDecl() : nullptr;
    return !(allocates && isCustom(parts.back())) &&
           !(pointee && pointee->hasDefinition() && pointee->isPolymorphic()) && llvm::all_of(parts, frees);
  }
  const CXXDestructorDecl* destructor = record->getDestructor();
  const auto* body = dyn_cast_or_null<CompoundStmt>(destructor ? destructor->getBody() : nullptr);
  return (!destructor || !destructor->isUserProvided() || (body && body->body_empty())) &&
         llvm::all_of(record->bases(), [&](const CXXBaseSpecifier& base) { return frees(base.getType()); }) &&
         llvm::all_of(record->fields(), [&](const FieldDecl* field) { return frees(field->getType()); });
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

Types instantiatedWith(const FunctionDecl& callee, const CXXRecordDecl* owner) {
  Types types = templateTypes(owner);
  if (const TemplateArgumentList* arguments = callee.getTemplateSpecializationArgs())
    appendTypes(arguments->asArray(), types);
  return types;
}

QualType parameterType(const Invocation& call, unsigned index) {
  const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
  if (call.hasObject && index == 0)
    return method && method->isInstance() ? method->getThisType() : call.callee->getASTContext().BoolTy;
  index -= call.hasObject;
  return index < call.callee->getNumParams() ? call.callee->getParamDecl(index)->getType()
                                             : call.callee->getASTContext().BoolTy;
}

bool keeps(const NamedDecl* decl) { return decl && isStandard(*decl) && listed(kKeepers, identifierOf(decl)); }

std::optional<Types> ownedElements(const CXXRecordDecl& record) {
  const llvm::StringRef name = identifierOf(&record);
  // The C library's FILE and Boost's error code are as good as the standard's.
  if (name == "_IO_FILE" || (name == "error_code" && record.getQualifiedNameAsString() == "boost::system::error_code"))
    return Types{};
  if (!isStandard(record)) return std::nullopt;
  if (listed(kContainers, name) || listed(kValues, name) || listed(kHandles, name)) return templateTypes(&record);
  return std::nullopt;
}

bool destructorOnlyFrees(QualType type) {
  llvm::SmallPtrSet<const Decl*, 8> open;
  return type->isReferenceType() || onlyFrees(type, open);
}

}  // namespace corosize
