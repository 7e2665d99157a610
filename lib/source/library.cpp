#include "source/library.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/Sequence.h>

#include "source/handover.h"
#include "source/library_types.h"

namespace corosize {

using namespace clang;

namespace {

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

/// Whether the program defines an operator for `record` beside it, which the library finds by its arguments.
bool hasFreeOperator(const CXXRecordDecl& record) {
  const ASTContext& ast = record.getASTContext();
  const auto takesIt = [&](const NamedDecl* found) {
    const FunctionDecl* function = found->getUnderlyingDecl()->getAsFunction();
    return function && !ast.getSourceManager().isInSystemHeader(function->getLocation()) &&
           llvm::any_of(function->parameters(), [&](const ParmVarDecl* parameter) {
             const QualType type = parameter->getType().getNonReferenceType();
             return type->isDependentType() || declaresSameEntity(type->getAsCXXRecordDecl(), &record);
           });
  };
  return llvm::any_of(llvm::seq<int>(OO_Plus, NUM_OVERLOADED_OPERATORS), [&](int kind) {
    const DeclarationName name =
        record.getASTContext().DeclarationNames.getCXXOperatorName(OverloadedOperatorKind(kind));
    return llvm::any_of(record.getEnclosingNamespaceContext()->lookup(name), takesIt);
  });
}

/// Whether a library template instantiated with `type` can run code of the program's that keeps a pointer.
bool bringsUnknownCode(QualType type, EffectTable& table, unsigned depth = 0) {
  const Type* core = type.getNonReferenceType()->getBaseElementTypeUnsafe();
  if (core->isFunctionType() || core->isFunctionPointerType() || core->isMemberFunctionPointerType()) return true;
  if (core->isPointerType()) return bringsUnknownCode(core->getPointeeType(), table, depth);
  const CXXRecordDecl* record = core->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return false;
  const auto brings = [&](QualType part) { return depth > 8 || bringsUnknownCode(part, table, depth + 1); };
  // The program's own std::hash or std::formatter is not the library's.
  if (isStandard(*record) && record->getASTContext().getSourceManager().isInSystemHeader(record->getLocation()))
    return keeps(record) || llvm::any_of(templateTypes(record), brings);
  if (record->isLambda()) {
    if (record->isGenericLambda()) return true;
    Invocation call{
        .callee = record->getLambdaCallOperator(), .named = record->getLambdaCallOperator(), .hasObject = true};
    call.arguments.resize(call.callee->getNumParams() + 1);
    return llvm::any_of(table.of(call).edges, [](const Effects::Edge& edge) { return edge.holder != Effects::Result; });
  }
  // Plain data has no code, unless it is used through operators or members.
  return hasFreeOperator(*record) ||
         llvm::any_of(record->decls(),
                      [](const Decl* member) {
                        return !member->isImplicit() && isa<FunctionDecl, FunctionTemplateDecl, FriendDecl>(member);
                      }) ||
         llvm::any_of(record->bases(), [&](const CXXBaseSpecifier& base) { return brings(base.getType()); }) ||
         llvm::any_of(record->fields(), [&](const FieldDecl* field) { return brings(field->getType()); });
}

/// These take their values by forwarding reference, yet only read them, and write only characters.
bool formats(const FunctionDecl& callee) {
  return !isa<CXXMethodDecl>(callee) &&
         listed(" format format_to format_to_n formatted_size print println ", identifierOf(&callee));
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
  return llvm::any_of(instantiatedWith(callee, owner), [&](QualType type) {
    const CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
    return (formats(callee) && record && !isStandard(*record)) || bringsUnknownCode(type, table);
  });
}

/// A container's template arguments but the helpers, which repeat them.
Types storedTypes(const CXXRecordDecl& container) {
  Types types = templateTypes(&container);
  llvm::erase_if(types, [](QualType type) {
    const CXXRecordDecl* helper = type->getAsCXXRecordDecl();
    return helper && isStandard(*helper) && listed(" allocator less greater equal_to hash ", identifierOf(helper));
  });
  return types;
}

/// Whether a pointer can be stored through a value of this type, even a constant or a temporary one: the result of
/// std::tie, a span of pointers, an atomic_ref.
bool writesThrough(QualType type, EffectTable& table) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || !isStandard(*record)) return false;
  const auto isSlot = [&](QualType target) {
    return (!target.isConstQualified() && table.mayBorrow(target)) || writesThrough(target, table);
  };
  const Types parts = templateTypes(record);
  if (listed(" __normal_iterator __wrap_iter reverse_iterator move_iterator subrange ", identifierOf(record)) &&
      !parts.empty())
    return parts.front()->isPointerType() ? isSlot(parts.front()->getPointeeType())
                                          : writesThrough(parts.front(), table);
  const bool owns = ownedElements(*record).has_value();
  return llvm::any_of(parts, [&](QualType part) {
    return owns && !part->isReferenceType() ? writesThrough(part, table) : isSlot(part.getNonReferenceType());
  });
}

/// A library function keeps a pointer only in its result or in an object that it is allowed to change.
Effects specifiedEffects(const Invocation& call, const CXXRecordDecl* owner, EffectTable& table) {
  const FunctionDecl& callee = *call.callee;
  const auto elements = owner ? ownedElements(*owner) : std::nullopt;
  const unsigned count = formats(callee) ? 1 : call.arguments.size();
  // A container copies an element or another container. It does not point to the original.
  const auto onlyCopied = [&](unsigned index) {
    const QualType type = parameterType(call, index);
    if (!type->isReferenceType()) return type->isRecordType();
    const auto same = [&](QualType element) {
      return ASTContext::hasSameUnqualifiedType(element, type->getPointeeType());
    };
    const auto* method = dyn_cast<CXXMethodDecl>(&callee);
    const auto* constructor = dyn_cast<CXXConstructorDecl>(&callee);
    // In a map from strings to views, a string may become either.
    const auto copies = [&](QualType element) { return same(element) || !table.mayBorrow(element); };
    return (elements && llvm::any_of(*elements, same) && llvm::all_of(storedTypes(*owner), copies)) ||
           (constructor && constructor->isCopyOrMoveConstructor()) ||
           (method && (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator()));
  };

  Effects effects;
  const bool streams =
      callee.getOverloadedOperator() == OO_LessLess || callee.getOverloadedOperator() == OO_GreaterGreater;
  const bool ownsResult =
      identifierOf(&callee) == "make_shared" && !table.mayBorrow(instantiatedWith(callee, owner).front());
  const bool compares = llvm::is_contained(
      {OO_EqualEqual, OO_ExclaimEqual, OO_Less, OO_Greater, OO_LessEqual, OO_GreaterEqual, OO_Spaceship, OO_Minus},
      callee.getOverloadedOperator());
  for (unsigned from = 0; from < count; ++from) {
    const QualType type = parameterType(call, from);
    const bool ofObject = !ownsResult && (from == 0 || !(streams || (elements && call.hasObject)));
    if (ofObject && !type->isRecordType()) effects.edges.push_back({Effects::Result, Effects::direct(from), true});
    if (ofObject) effects.edges.push_back({Effects::Result, Effects::deep(from), true});
    for (unsigned to = 0; to < count; ++to) {
      const QualType holder = parameterType(call, to);
      // An iterator passed by value writes through itself.
      const QualType written = holder->isRecordType() ? holder : holder->getPointeeType();
      if (to == from || written.isNull()) continue;
      const auto keep = [&](unsigned place) {
        if (!onlyCopied(from)) effects.edges.push_back({place, Effects::direct(from), true});
        effects.edges.push_back({place, Effects::deep(from), true});
      };
      const bool isObject = call.hasObject && to == 0;
      const bool constructs = isa<CXXConstructorDecl>(callee);
      const bool changes = !written.isConstQualified() && table.mayBorrow(written) &&
                           !holder->isRValueReferenceType() &&
                           !(elements && call.hasObject && !isObject && !exchanges(callee, owner));
      if (changes) keep(Effects::direct(to));
      // Of a standard template, the arguments tell what lies behind it.
      const CXXRecordDecl* record = written->getAsCXXRecordDecl();
      const bool known = record && isStandard(*record) && !templateTypes(record).empty();
      if (known ? writesThrough(written, table) && !constructs && !compares : changes && !(isObject && constructs))
        keep(Effects::deep(to));
    }
  }
  effects.edges.push_back({Effects::Result, Effects::Fresh, true});
  if (!formats(callee)) addHandovers(call, owner, effects);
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

}  // namespace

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
    // So can sending them through a pipe.
    if (listed(" write pwrite send sendto fwrite ", name))
      effects.edges.push_back({Effects::Opaque, Effects::deep(name == "fwrite" ? 0 : 1)});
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

}  // namespace corosize
