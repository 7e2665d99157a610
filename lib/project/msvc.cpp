#include "project/msvc.h"

#include <clang/Options/Options.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/Path.h>

#include "support/files.h"

namespace corosize {
namespace {

using namespace clang::options;

constexpr llvm::StringLiteral kMode = "--driver-mode=cl";

constexpr ID kDropped[] = {
    // They choose what to produce, or write other files.
    OPT__SLASH_EP, OPT__SLASH_P, OPT__SLASH_FA, OPT__SLASH_Fa, OPT__SLASH_Fe, OPT__SLASH_Fi, OPT__SLASH_showIncludes,
    OPT__SLASH_showIncludes_user, OPT__SLASH_link, OPT__SLASH_Z7, OPT_driver_mode,
    // The header itself is read, since the source or /FI names it too.
    OPT__SLASH_Yc, OPT__SLASH_Yu, OPT__SLASH_Fp,
    // Clang's driver does nothing with these.
    OPT_cl_ignored_Group, OPT_UNKNOWN};

}  // namespace

bool isMsvcCommand(const Launch& launch) {
  const std::string name = llvm::sys::path::filename(launch.compiler).lower();
  return name == "cl" || name == "cl.exe" || name.starts_with("clang-cl") ||
         llvm::is_contained(launch.arguments, kMode);
}

Arguments fromMsvcSyntax(const Arguments& words, const std::string& directory, const std::string& file) {
  std::vector<const char*> pointers;
  for (const std::string& word : words) pointers.push_back(word.c_str());
  const llvm::opt::InputArgList list(pointers.data(), pointers.data() + pointers.size());
  Arguments flags;
  for (unsigned next = 0; next < words.size();) {
    const unsigned first = next;
    // A path such as /Users/a.cpp would pass for the option /U.
    if (words[first].empty() || words[first] == "--" || realPath(words[first], directory) == file) {
      flags.push_back(words[next++]);
      continue;
    }
    const auto arg = clang::getDriverOptTable().ParseOneArg(list, next, llvm::opt::Visibility(CLOption));
    if (!arg) break;  // The last option lacks its value.
    const llvm::opt::Option& option = arg->getOption();
    if (option.matches(OPT_INPUT) || llvm::any_of(kDropped, [&](ID id) { return option.matches(id); })) continue;
    if (option.matches(OPT__SLASH_clang)) {
      flags.emplace_back(arg->getValue());
    } else if (option.matches(OPT__SLASH_Fo) || option.matches(OPT__SLASH_o)) {
      flags.insert(flags.end(), {"-o", arg->getValue()});
    } else if (option.matches(OPT__SLASH_TP) || option.matches(OPT__SLASH_Tp)) {
      flags.insert(flags.end(), {"-x", "c++"});
    } else if (option.matches(OPT__SLASH_TC) || option.matches(OPT__SLASH_Tc)) {
      flags.insert(flags.end(), {"-x", "c"});
    } else if (option.hasVisibilityFlag(ClangOption)) {
      llvm::opt::ArgStringList rendered;
      arg->render(list, rendered);
      llvm::append_range(flags, rendered);
    } else {
      for (unsigned at = first; at < next; ++at) flags.push_back(kMsvcPrefix.str() + words[at]);
    }
  }
  return flags;
}

Arguments toMsvcSyntax(const Arguments& flags) {
  Arguments words{kMode.str()};
  for (llvm::StringRef flag : flags)
    words.push_back((flag.consume_front(kMsvcPrefix) || flag.starts_with("@") ? "" : "/clang:") + flag.str());
  return words;
}

}  // namespace corosize
