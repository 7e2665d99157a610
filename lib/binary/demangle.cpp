#include "binary/demangle.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/ItaniumDemangle.h>
#include <llvm/Support/Regex.h>

namespace corosize {
namespace {

using namespace llvm::itanium_demangle;

/// The demangler recurses once for each character, at worst.
constexpr std::size_t kMaxSymbolBytes = 20'000;

template <class Kind>
const Kind* as(const Node& node) {
  return node.getKind() == NodeKind<Kind>::Kind ? static_cast<const Kind*>(&node) : nullptr;
}

/// Clang names a closure type that no other unit can see "$_0", "$_1" and so on.
bool isClosure(const Node& name) {
  const auto* nested = as<NestedName>(name);
  return nested ? isClosure(*nested->Name)
                : as<ClosureTypeName>(name) || (as<NameType>(name) && name.getBaseName().starts_with("$_"));
}

/// Prints the demangler's tree without what the source does not show: return types, ABI tags, modules, the standard
/// library's inline namespaces, and the parameters of the function around a lambda.
class Printer : public OutputBuffer {
 public:
  ~Printer() override { std::free(getBuffer()); }

  void printLeft(const Node& node) override {
    const auto* nested = as<NestedName>(node);
    const llvm::StringRef last = nested ? nested->Name->getBaseName() : "";
    if (const auto* tagged = as<AbiTagAttr>(node)) {
      tagged->Base->print(*this);
    } else if (const auto* attached = as<ModuleEntity>(node)) {
      attached->Name->print(*this);
    } else if (llvm::is_contained({"__cxx11", "__1", "__n4861"}, last)) {
      nested->Qual->print(*this);
    } else if (last == "operator()" && isClosure(*nested->Qual)) {
      if (const auto* scope = as<NestedName>(*nested->Qual)) printScope(*scope->Qual);
      *this += "(lambda)";
    } else if (const auto* local = as<LocalName>(node)) {
      const auto* function = as<FunctionEncoding>(*local->Encoding);
      printScope(function ? *function->getName() : *local->Encoding);
      local->Entity->print(*this);
    } else if (const auto* function = as<FunctionEncoding>(node)) {
      printFunction(*function);
    } else {
      OutputBuffer::printLeft(node);
    }
  }

  void printRight(const Node& node) override {
    if (!as<FunctionEncoding>(node)) OutputBuffer::printRight(node);
  }

 private:
  void printScope(const Node& scope) {
    scope.print(*this);
    *this += "::";
  }

  void printFunction(const FunctionEncoding& function) {
    const Node* own = function.getName();
    own->print(*this);
    while (as<LocalName>(*own) || as<NameWithTemplateArgs>(*own))
      own = as<LocalName>(*own) ? as<LocalName>(*own)->Entity : as<NameWithTemplateArgs>(*own)->Name;
    printOpen();
    function.getParams().printWithComma(*this);
    printClose();
    const bool isLambda = as<NestedName>(*own) && isClosure(*as<NestedName>(*own)->Qual);
    if ((function.getCVQuals() & QualConst) != 0 && !isLambda) *this += " const";
  }
};

/// The demangler's "`struct T __cdecl f(void)'::`1'::<lambda_0>::operator()(class A) const" becomes "f::(lambda)(A)".
std::string nameOfMicrosoftSymbol(const std::string& symbol) {
  const auto plain = static_cast<llvm::MSDemangleFlags>(llvm::MSDF_NoAccessSpecifier | llvm::MSDF_NoCallingConvention |
                                                        llvm::MSDF_NoReturnType | llvm::MSDF_NoMemberType);
  const std::unique_ptr<char, void (*)(void*)> demangled(llvm::microsoftDemangle(symbol, nullptr, nullptr, plain),
                                                         std::free);
  std::string name = demangled ? demangled.get() : symbol;
  static const std::pair<llvm::Regex, const char*> kRewrites[] = {
      {llvm::Regex("`anonymous namespace'"), "(anonymous namespace)"},
      {llvm::Regex(R"(<lambda_[0-9]+>::operator\(\)((<[^()]*>)?\([^()]*\))( const)?)"), R"((lambda)\1)"},
      {llvm::Regex(R"(`[^`']*__(cdecl|thiscall|stdcall) ([^`']*)\([^()`']*\)[^()`']*'::`[0-9]+')"), R"(\2)"},
      {llvm::Regex("(^|[(<, ])(struct|class|enum|union) "), R"(\1)"},
      {llvm::Regex(R"(\(void\))"), "()"}};
  for (const auto& [pattern, replacement] : kRewrites)
    while (pattern.match(name)) name = pattern.sub(replacement, name);
  return name;
}

}  // namespace

std::string nameOfSymbol(const std::string& symbol) {
  llvm::ItaniumPartialDemangler demangler;
  if (symbol.size() > kMaxSymbolBytes) return symbol;
  if (symbol.starts_with('?')) return nameOfMicrosoftSymbol(symbol);
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction()) {
    // LLVM cannot demangle the parameters of every generic lambda.
    const std::size_t call = symbol.starts_with("_ZZ") ? symbol.rfind("clI") : std::string::npos;
    const std::string plain = call == std::string::npos ? "" : nameOfSymbol(symbol.substr(0, call) + "clEv");
    return plain.empty() || plain.starts_with("_Z") ? symbol : plain;
  }
  Printer printer;
  return demangler.finishDemangle(&printer);
}

}  // namespace corosize
