#include "source/library.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace corosize {

using namespace clang;

namespace {

using Types = llvm::SmallVector<QualType, 4>;

/// Whether `name` is one of the words of `list`, which starts and ends with a space.
bool listed(llvm::StringRef list, llvm::StringRef name) {
  return !name.empty() && list.contains(" " + name.str() + " ");
}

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
    " error_code error_condition exception_ptr source_location ";
/// These classes and functions keep what they are given, or run unknown code with it.
constexpr llvm::StringLiteral kKeepers =
    " thread jthread async promise packaged_task future shared_future function move_only_function copyable_function"
    " function_ref any coroutine_handle stop_callback locale basic_streambuf basic_filebuf basic_stringbuf"
    " basic_spanbuf basic_spanstream basic_ospanstream basic_ispanstream basic_osyncstream basic_syncbuf strstream"
    " ostrstream istrstream strstreambuf memory_resource polymorphic_allocator monotonic_buffer_resource"
    " synchronized_pool_resource unsynchronized_pool_resource set_default_resource rdbuf imbue copyfmt pword"
    " register_callback notify_all_at_thread_exit make_exception_ptr throw_with_nested error_category ";
/// C functions that are done with their pointers when they return.
constexpr llvm::StringLiteral kCFunctions =
    " memcpy memmove memset memcmp memchr memrchr memmem bzero explicit_bzero strlen strnlen strcpy strncpy stpcpy"
    " strlcpy strlcat strcat strncat strcmp strncmp strcasecmp strncasecmp strcoll strchr strrchr strstr strspn strcspn"
    " strpbrk strdup strndup strtok_r strerror_r strtol strtoul strtoll strtoull strtod strtof strtold atoi atol atoll"
    " atof printf fprintf dprintf sprintf snprintf vprintf vfprintf vsprintf vsnprintf scanf fscanf sscanf puts fputs"
    " fputc putc fflush fgets fread fwrite fopen perror strftime time mktime gmtime_r localtime_r clock_gettime"
    " gettimeofday read write pread pwrite readv writev send recv sendto recvfrom sendmsg recvmsg open stat fstat"
    " lstat getcwd readlink realpath gethostname getenv getrandom inet_ntop inet_pton syslog wcslen swprintf free"
    " malloc calloc expect constant_p object_size assume assert_fail ";
/// Members of containers that run no code of the element type.
constexpr llvm::StringLiteral kAccessors =
    " get size empty length capacity begin end cbegin cend rbegin rend data c_str front back value has_value index ";

void appendTypes(llvm::ArrayRef<TemplateArgument> arguments, Types& types) {
  for (const TemplateArgument& argument : arguments) {
    if (argument.getKind() == TemplateArgument::Type) types.push_back(argument.getAsType());
    if (argument.getKind() == TemplateArgument::Pack) appendTypes(argument.pack_elements(), types);
  }
}

Types templateTypes(const CXXRecordDecl* record) {
  Types types;
  if (const auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record))
    appendTypes(instance->getTemplateArgs().asArray(), types);
  return types;
}

bool keeps(const NamedDecl* decl) { return decl && isStandard(*decl) && listed(kKeepers, identifierOf(decl)); }

/// Whether a library template instantiated with `type` can run code of the program's that keeps a pointer.
bool bringsUnknownCode(QualType type, EffectTable& table, unsigned depth = 0) {
  const Type* core = type.getNonReferenceType()->getBaseElementTypeUnsafe();
  if (core->isFunctionType() || core->isFunctionPointerType() || core->isMemberFunctionPointerType()) return true;
  if (core->isPointerType()) return bringsUnknownCode(core->getPointeeType(), table, depth);
  const CXXRecordDecl* record = core->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return false;
  const auto brings = [&](QualType part) { return depth > 8 || bringsUnknownCode(part, table, depth + 1); };
  if (isStandard(*record)) return keeps(record) || llvm::any_of(templateTypes(record), brings);
  if (record->isLambda()) {
    if (record->isGenericLambda()) return true;
    Invocation call{
        .callee = record->getLambdaCallOperator(), .named = record->getLambdaCallOperator(), .hasObject = true};
    call.arguments.resize(call.callee->getNumParams() + 1);
    return llvm::any_of(table.of(call).edges, [](const Effects::Edge& edge) { return edge.holder != Effects::Result; });
  }
  // Plain data has no code, unless it is used through operators or members.
  return llvm::any_of(record->decls(),
                      [](const Decl* member) {
                        return !member->isImplicit() && isa<FunctionDecl, FunctionTemplateDecl, FriendDecl>(member);
                      }) ||
         llvm::any_of(record->bases(), [&](const CXXBaseSpecifier& base) { return brings(base.getType()); }) ||
         llvm::any_of(record->fields(), [&](const FieldDecl* field) { return brings(field->getType()); });
}

bool runsUnknownCode(const FunctionDecl& callee, const CXXRecordDecl* owner, EffectTable& table) {
  if (keeps(&callee) || keeps(owner) || (owner && identifierOf(&callee) == "tie")) return true;
  const OverloadedOperatorKind op = callee.getOverloadedOperator();
  if (owner && ownedElements(*owner) && callee.getNumParams() == 0 &&
      (listed(kAccessors, identifierOf(&callee)) || op == OO_Star || op == OO_Arrow || isa<CXXConversionDecl>(callee)))
    return false;
  // A stream that is built on a buffer keeps it.
  if (isa<CXXConstructorDecl>(callee) && listed(" basic_ostream basic_istream basic_iostream ", identifierOf(owner)))
    return true;
  Types types = templateTypes(owner);
  if (const TemplateArgumentList* arguments = callee.getTemplateSpecializationArgs())
    appendTypes(arguments->asArray(), types);
  return llvm::any_of(types, [&](QualType type) { return bringsUnknownCode(type, table); });
}

/// The type of argument `index` as the callee sees it, with the object as a pointer.
QualType parameterType(const Invocation& call, unsigned index) {
  const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
  if (call.hasObject && index == 0)
    return method && method->isInstance() ? method->getThisType() : call.callee->getASTContext().BoolTy;
  index -= call.hasObject;
  return index < call.callee->getNumParams() ? call.callee->getParamDecl(index)->getType()
                                             : call.callee->getASTContext().BoolTy;
}

/// A library function keeps a pointer only in its result or in an object that it is allowed to change.
Effects specifiedEffects(const Invocation& call, const CXXRecordDecl* owner, EffectTable& table) {
  const FunctionDecl& callee = *call.callee;
  const auto elements = owner ? ownedElements(*owner) : std::nullopt;
  // Formatting takes its values by forwarding reference, yet only reads them, and writes only characters.
  const bool formats =
      !owner && listed(" format format_to format_to_n formatted_size print println ", identifierOf(&callee));
  const unsigned count = formats ? 1 : call.arguments.size();
  // A container copies an element or another container. It does not point to the original.
  const auto onlyCopied = [&](unsigned index) {
    const QualType type = parameterType(call, index);
    if (!type->isReferenceType()) return type->isRecordType();
    const auto same = [&](QualType element) {
      return ASTContext::hasSameUnqualifiedType(element, type->getPointeeType());
    };
    const auto* method = dyn_cast<CXXMethodDecl>(&callee);
    const auto* constructor = dyn_cast<CXXConstructorDecl>(&callee);
    return (elements && llvm::any_of(*elements, same)) || (constructor && constructor->isCopyOrMoveConstructor()) ||
           (method && (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator()));
  };

  Effects effects;
  const bool streams =
      callee.getOverloadedOperator() == OO_LessLess || callee.getOverloadedOperator() == OO_GreaterGreater;
  const bool exchanges =
      listed(" swap splice merge reset ", identifierOf(&callee)) || identifierOf(owner) == "unique_ptr";
  for (unsigned from = 0; from < count; ++from) {
    const QualType type = parameterType(call, from);
    const bool ofObject = from == 0 || !(streams || (elements && call.hasObject));
    if (ofObject && !type->isRecordType()) effects.edges.push_back({Effects::Result, Effects::direct(from), true});
    if (ofObject) effects.edges.push_back({Effects::Result, Effects::deep(from), true});
    // Memory that a container owns counts as part of it. When that memory changes hands, whoever points to the old
    // owner must be able to reach the new one.
    const bool gives = (type->isRValueReferenceType() || exchanges) && !type->getPointeeType().isNull() &&
                       (exchanges || type->getPointeeType().isDestructedType());
    if (gives && callee.getReturnType()->isRecordType())
      effects.edges.push_back({Effects::direct(from), Effects::Result});

    for (unsigned to = 0; to < count; ++to) {
      const QualType holder = parameterType(call, to);
      // An iterator passed by value writes through itself.
      const QualType written = holder->isRecordType() ? holder : holder->getPointeeType();
      if (to == from || written.isNull() || written.isConstQualified()) continue;
      if (gives && !holder->isRecordType()) effects.edges.push_back({Effects::direct(from), Effects::direct(to)});
      if (!table.mayBorrow(written) || holder->isRValueReferenceType() ||
          (elements && call.hasObject && to != 0 && !exchanges))
        continue;
      for (const unsigned place : {Effects::direct(to), Effects::deep(to)}) {
        if (place == Effects::deep(to) && call.hasObject && to == 0 && (elements || isa<CXXConstructorDecl>(callee)))
          continue;
        if (!onlyCopied(from)) effects.edges.push_back({place, Effects::direct(from), true});
        effects.edges.push_back({place, Effects::deep(from), true});
      }
    }
  }
  effects.edges.push_back({Effects::Result, Effects::Fresh, true});
  return effects;
}

bool isCFunction(const FunctionDecl& callee, llvm::StringRef& name) {
  name = identifierOf(&callee);
  name.consume_front("__builtin_");
  name = name.ltrim('_');
  name.consume_back("_chk");
  return listed(kCFunctions, name) && callee.getDeclContext()->getRedeclContext()->isTranslationUnit() &&
         (callee.getBuiltinID() != 0 ||
          callee.getASTContext().getSourceManager().isInSystemHeader(callee.getLocation()));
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

std::optional<Types> ownedElements(const CXXRecordDecl& record) {
  const llvm::StringRef name = identifierOf(&record);
  // The C library's FILE and Boost's error code are as good as the standard's.
  if (name == "_IO_FILE" || (name == "error_code" && record.getQualifiedNameAsString() == "boost::system::error_code"))
    return Types{};
  if (!isStandard(record)) return std::nullopt;
  if (listed(kContainers, name) || listed(kValues, name) || listed(kHandles, name)) return templateTypes(&record);
  return std::nullopt;
}

std::optional<Effects> libraryEffects(const Invocation& call, EffectTable& table) {
  const FunctionDecl& callee = *call.callee;
  const auto* method = dyn_cast<CXXMethodDecl>(&callee);
  Effects effects;
  if (isIdentity(&callee)) {
    effects.edges.push_back({Effects::Result, Effects::direct(0)});
  } else if (callee.isReplaceableGlobalAllocationFunction()) {
    effects.edges.push_back({Effects::Result, Effects::Fresh});
  } else if (method && callee.isTrivial()) {
    if (call.arguments.size() == 2) effects.edges.push_back({Effects::direct(0), Effects::deep(1)});
    effects.edges.push_back({Effects::Result, Effects::direct(0)});
  } else if (llvm::StringRef name; isCFunction(callee, name)) {
    effects = specifiedEffects(call, nullptr, table);
    // Copying bytes can hide a pointer where no type shows it.
    if (name == "memcpy" || name == "memmove")
      effects.edges.insert(effects.edges.end(),
                           {{Effects::direct(0), Effects::deep(1)}, {Effects::Opaque, Effects::deep(1)}});
  } else if (isStandard(callee) && callee.getASTContext().getSourceManager().isInSystemHeader(callee.getLocation())) {
    const CXXRecordDecl* owner = method ? method->getParent() : nullptr;
    effects = specifiedEffects(call, owner, table);
    if (runsUnknownCode(callee, owner, table) || identifierOf(&callee) == "bit_cast") {
      for (unsigned index = 0; index < call.arguments.size(); ++index) effects.holdArgument(Effects::Opaque, index);
      effects.edges.push_back({Effects::Result, Effects::Opaque, true});
      if (callee.getReturnType()->isRecordType()) effects.edges.push_back({Effects::Opaque, Effects::Result});
    }
  } else {
    return std::nullopt;
  }
  // A constructor's result is its object, which it does not make point to itself.
  if (isa<CXXConstructorDecl>(callee))
    std::erase_if(effects.edges, [](const Effects::Edge& edge) {
      return edge.holder == Effects::Result && edge.target == Effects::direct(0);
    });
  return effects;
}

bool destructorOnlyFrees(QualType type) {
  llvm::SmallPtrSet<const Decl*, 8> open;
  return type->isReferenceType() || onlyFrees(type, open);
}

}  // namespace corosize
