#include "worker/frontend/queries.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Serialization/ASTReader.h>
#include <clang/Serialization/PCHContainerOperations.h>

#include "project/flags.h"

namespace corosize {
namespace {

bool namesMachine(llvm::StringRef flag) {
  return llvm::is_contained({"-march", "-mcpu", "-mtune", "-mfpu", "-mfpmath"}, flag.split('=').first);
}

/// How many errors it takes to set a target up with these flags, other than `left`.
unsigned errorsWithout(const Arguments& left, const Arguments& flags) {
  std::vector<const char*> words{"clang++"};
  for (const std::string& flag : flags)
    if (!llvm::is_contained(left, flag)) words.push_back(flag.c_str());
  words.insert(words.end(), {"-w", "-x", "c++", "/dev/null"});
  clang::DiagnosticOptions options;
  clang::DiagnosticConsumer counter;
  const auto diagnostics = llvm::makeIntrusiveRefCnt<clang::DiagnosticsEngine>(clang::DiagnosticIDs::create(), options,
                                                                               &counter, /*ShouldOwnClient=*/false);
  if (const auto invocation = clang::createInvocation(words, {.Diags = diagnostics, .RecoverOnError = true}))
    const llvm::IntrusiveRefCntPtr<clang::TargetInfo> made =
        clang::TargetInfo::CreateTargetInfo(*diagnostics, invocation->getTargetOpts());
  return counter.getNumErrors();
}

Arguments unknownMachineFlags(const Arguments& toolchainFlags, const std::string& target) {
  if (llvm::none_of(toolchainFlags, namesMachine)) return {};
  Arguments flags = flagsKnownToClang(toolchainFlags);
  if (!target.empty()) flags.push_back("--target=" + target);
  if (errorsWithout({}, flags) == 0) return {};

  // Each is let back in unless it brings an error with it.
  Arguments unknown;
  llvm::copy_if(flags, std::back_inserter(unknown), namesMachine);
  for (const std::string& flag : Arguments(unknown)) {
    Arguments others = unknown;
    llvm::erase(others, flag);
    if (errorsWithout(others, flags) <= errorsWithout(unknown, flags)) unknown = std::move(others);
  }
  return unknown;
}

std::string readHeaderName(const std::string& path) {
  clang::FileManager files({});
  clang::DiagnosticOptions options;
  clang::DiagnosticsEngine quiet(clang::DiagnosticIDs::create(), options, new clang::IgnoringDiagConsumer);
  return clang::ASTReader::getOriginalSourceFile(path, files, clang::RawPCHContainerReader(), quiet);
}

}  // namespace

const ParserQueries kOurParser{readHeaderName, unknownMachineFlags};

}  // namespace corosize
