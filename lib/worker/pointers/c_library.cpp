#include "worker/pointers/c_library.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Regex.h>

namespace corosize {

using namespace clang;

namespace {

// NAME:RESULT PARAMETERS, with a letter for each type:
//   - void   n number   c char*   v void*   e char**   p another pointer   . more arguments   a va_list
// A capital is a pointer to const. `^` follows the parameter that the result points into, and `!` follows socket flags.
constexpr llvm::StringLiteral kSignatures = R"(
  memcpy:vv^Vn memmove:vv^Vn memset:vv^nn memcmp:nVVn memchr:vV^nn memmem:vV^nVn bzero:-vn explicit_bzero:-vn
  strlen:nC strnlen:nCn strcpy:cc^C strncpy:cc^Cn stpcpy:cc^C strlcpy:ncCn strlcat:ncCn strcat:cc^C strncat:cc^Cn
  strcmp:nCC strncmp:nCCn strcasecmp:nCC strncasecmp:nCCn strcoll:nCC strchr:cC^n strrchr:cC^n strstr:cC^C strspn:nCC
  strcspn:nCC strpbrk:cC^C strdup:cC strndup:cCn strtok_r:cc^Ce strerror_r:cnc^n strerror_r:nncn wcslen:nP
  strtol:nCen strtoul:nCen strtoll:nCen strtoull:nCen strtod:nCe strtof:nCe strtold:nCe atoi:nC atol:nC atoll:nC atof:nC
  printf:nC. fprintf:npC. dprintf:nnC. sprintf:ncC. snprintf:ncnC. swprintf:npnP. vprintf:nCa vfprintf:npCa
  vsprintf:ncCa vsnprintf:ncnCa scanf:nC. fscanf:npC. sscanf:nCC. syslog:-nC. perror:-C
  puts:nC fputs:nCp fputc:nnp putc:nnp fflush:np fgets:cc^np fread:nvnnp fwrite:nVnnp fopen:pCC
  strftime:ncnCP time:np mktime:np gmtime_r:pPp^ localtime_r:pPp^ clock_gettime:nnp gettimeofday:npv
  read:nnvn write:nnVn pread:nnvnn pwrite:nnVnn readv:nnPn writev:nnPn open:nCn. stat:nCp fstat:nnp lstat:nCp
  send:nnVnn! sendto:nnVnn!Pn sendmsg:nnPn! recv:nnvnn recvfrom:nnvnnpp recvmsg:nnpn
  getcwd:cc^n readlink:nCcn realpath:cCc^ gethostname:ncn getenv:cC getrandom:nvnn inet_ntop:CnVc^n inet_pton:nnCv
  uname:np poll:npnn epoll_wait:nnpnn malloc:vn calloc:vnn free:-v object_size:nVn assert_fail:-CCnC
)";

/// With this flag Linux goes on reading the buffer after the call.
constexpr std::uint64_t kZeroCopy = 0x4000000;

llvm::ArrayRef<llvm::StringRef> signaturesOf(llvm::StringRef name) {
  static const auto table = [] {
    llvm::StringMap<llvm::SmallVector<llvm::StringRef, 1>> byName;
    llvm::SmallVector<llvm::StringRef> entries;
    llvm::SplitString(kSignatures, entries);
    for (const llvm::StringRef entry : entries) byName[entry.split(':').first].push_back(entry.split(':').second);
    return byName;
  }();
  const auto found = table.find(name);
  return found == table.end() ? llvm::ArrayRef<llvm::StringRef>() : found->second;
}

char letterOf(QualType type, const ASTContext& ast) {
  if (ASTContext::hasSameUnqualifiedType(type, ast.getAdjustedParameterType(ast.getBuiltinVaListType())) &&
      !type->getPointeeOrArrayElementType()->isCharType())
    return 'a';
  if (!type->isPointerType()) return type->isVoidType() ? '-' : type->isArithmeticType() ? 'n' : '?';
  const QualType target = type->getPointeeType();
  if (target->isPointerType()) return target->getPointeeType()->isCharType() ? 'e' : '?';
  const char letter = target->isCharType() ? 'c' : target->isVoidType() ? 'v' : target->isFunctionType() ? '?' : 'p';
  return target.isConstQualified() ? llvm::toUpper(letter) : letter;
}

bool matches(llvm::StringRef signature, const FunctionDecl& callee) {
  std::string letters(1, letterOf(callee.getReturnType(), callee.getASTContext()));
  for (const ParmVarDecl* parameter : callee.parameters())
    letters += letterOf(parameter->getType(), callee.getASTContext());
  if (callee.isVariadic()) letters += '.';
  return llvm::equal(letters, llvm::make_filter_range(signature, [](char c) { return c != '^' && c != '!'; }));
}

/// The name in the table. The compiler vouches for the signatures of its own functions and their checking variants.
std::pair<llvm::StringRef, llvm::StringRef> entryOf(const FunctionDecl& callee) {
  llvm::StringRef name = identifierOf(&callee);
  const bool isBuiltin = name.consume_front("__builtin_");
  const bool checks = name.consume_front("__") && name.consume_back("_chk");
  const SourceManager& sources = callee.getASTContext().getSourceManager();
  const FunctionDecl* definition = callee.getDefinition();
  if (isBuiltin ? callee.getBuiltinID() == 0
                : !callee.isExternC() || (definition && !definition->hasAttr<GNUInlineAttr>()) ||
                      llvm::none_of(callee.redecls(), [&](const FunctionDecl* declared) {
                        return declared->isImplicit() || sources.isInSystemHeader(declared->getLocation());
                      }))
    return {};
  for (const llvm::StringRef signature : signaturesOf(name))
    if (isBuiltin || (checks && !signature.contains('!')) || matches(signature, callee)) return {name, signature};
  return {};
}

bool printsAddress(const Expr* argument) {
  static const llvm::Regex conversion("%[-0-9]*p");
  const auto* format = dyn_cast<StringLiteral>(argument->IgnoreParenImpCasts());
  return format && conversion.match(format->getBytes());
}

/// What the argument pointed to before it became a `void*`.
QualType targetOf(const Expr& argument) {
  return QualType(argument.IgnoreParenCasts()->getType()->getPointeeOrArrayElementType(), 0);
}

}  // namespace

bool isKnownCFunction(const FunctionDecl& callee) { return !entryOf(callee).first.empty(); }

std::optional<Effects> cLibraryEffects(const Invocation& call, EffectTable& table) {
  const auto [name, signature] = entryOf(*call.callee);
  if (name.empty()) return std::nullopt;
  Effects effects;
  // Like a distance, an address that is written as text into another object can be read back from there.
  if (name.starts_with("s") && name.ends_with("printf") && llvm::any_of(call.arguments, printsAddress))
    for (unsigned index = call.callee->getNumParams(); index < call.arguments.size(); ++index)
      if (call.arguments[index]->getType()->isPointerType())
        effects.add(Effects::direct(0), Effects::direct(index), Effects::Subtracts);
  if (llvm::isAlpha(signature.front()) && signature.front() != 'n' && !signature.contains('^'))
    effects.add(Effects::Result, Effects::Fresh);
  unsigned count = 0;
  for (const char letter : signature.drop_front()) {
    const unsigned last = count - 1;
    if (letter == '^') {
      effects.add(Effects::Result, Effects::direct(last));
    } else if (letter == '!') {
      const auto flags = call.arguments[last]->getIntegerConstantExpr(call.callee->getASTContext());
      if (!flags || (flags->getZExtValue() & kZeroCopy) != 0) return std::nullopt;
    } else if (++count; letter == 'e') {
      effects.add(Effects::direct(count - 1), Effects::direct(0));
      effects.add(Effects::Result, Effects::deep(count - 1), Effects::MayPoint);
    }
  }
  // Pointers that are seen as bytes have escaped by then. This edge is for those who ask what is still needed.
  if (name == "memcpy" || name == "memmove")
    if (const QualType copied = targetOf(*call.arguments[1]); copied->isVoidType() || table.mayBorrow(copied))
      effects.add(Effects::direct(0), Effects::deep(1));
  return effects;
}

}  // namespace corosize
