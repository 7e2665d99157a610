#include "project/compiler.h"

#include <clang/Options/OptionUtils.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/TargetParser/Triple.h>
#include <clang/Basic/Version.inc>

#include "model/error.h"
#include "project/files.h"

namespace corosize {
namespace {

llvm::StringRef restOfLine(llvm::StringRef output, const std::string& start) {
  return output.split("\n" + start).second.split('\n').first.trim();
}

std::string macro(llvm::StringRef output, const std::string& name) {
  return restOfLine(output, "#define " + name + " ").str();
}

/// The compiler's own search list, except that its built-in headers (stddef.h, intrinsics), which only it can
/// parse, give way to ours.
Arguments includeFlags(llvm::StringRef output, const std::string& directory) {
  Arguments flags{"-nostdinc"};
  const llvm::StringRef list = output.split("#include <...> search starts here:\n").second.split("End of search").first;
  for (const llvm::StringRef line : llvm::split(list, '\n')) {
    if (line.trim().empty() || line.ends_with("include-fixed")) continue;
    const std::string path = realPath(line.trim(), directory);
    if (llvm::sys::fs::exists(path + "/varargs.h") && llvm::sys::fs::exists(path + "/stdarg.h"))
      flags.insert(flags.end(), {"-isystem", ourResourceDirectory() + "/include", "-idirafter", path});
    else
      flags.insert(flags.end(), {"-isystem", path});
  }
  return flags;
}

std::string standardFlag(llvm::StringRef output) {
  const std::string year = macro(output, "__cplusplus");
  const char* standard = year > "202302L" ? "26" : year > "202002L" ? "23" : year > "201703L" ? "20" : "17";
  return text("-std=gnu++{0}", standard);
}

Compiler guessFromName(const std::string& program, std::string problem) {
  const llvm::StringRef name = llvm::sys::path::filename(program);
  const bool isClang = name.contains("clang");
  Compiler compiler{.family = isClang ? Family::Clang : Family::Gcc,
                    .program = program,
                    .version = isClang ? "clang" : "gcc",
                    .problem = std::move(problem)};
  // "aarch64-linux-gnu-g++-12" names its target.
  for (const llvm::StringRef driver : {"-clang", "-g++", "-gcc", "-c++"}) {
    const llvm::StringRef prefix = name.split(driver).first;
    if (prefix != name && llvm::Triple(prefix).getArch() != llvm::Triple::UnknownArch) compiler.target = prefix;
  }
  if (!compiler.target.empty()) compiler.parseFlags = {"--target=" + compiler.target};
  return compiler;
}

}  // namespace

Compiler ourCompiler() { return {.program = COROSIZE_CLANG, .version = "clang " CLANG_VERSION_STRING}; }

std::string ourResourceDirectory() { return clang::GetResourcesPath(COROSIZE_CLANG); }

Compiler identifyCompiler(const std::string& program, const Arguments& toolchainFlags, const std::string& directory,
                          bool mayRun) {
  Arguments command{program};
  llvm::append_range(command, toolchainFlags);
  command.insert(command.end(), {"-E", "-dM", "-v", "-x", "c++", "/dev/null"});
  llvm::Expected<std::string> answer =
      mayRun ? runProgram(command, directory) : failure("{0} was not run, because of --no-run-compiler", program);
  if (!answer) {
    std::string problem = llvm::toString(answer.takeError());
    const llvm::StringRef name = llvm::sys::path::filename(program);
    const bool ours = name == "clang++-" CLANG_VERSION_MAJOR_STRING || name == "clang-" CLANG_VERSION_MAJOR_STRING ||
                      program == COROSIZE_CLANG;
    return ours ? ourCompiler() : guessFromName(program, std::move(problem));
  }

  const std::string output = "\n" + *answer;
  Compiler compiler{.program = program, .target = restOfLine(output, "Target: ").str()};
  if (const std::string major = macro(output, "__clang_major__"); !major.empty()) {
    compiler.version =
        text("clang {0}.{1}.{2}", major, macro(output, "__clang_minor__"), macro(output, "__clang_patchlevel__"));
    compiler.family = compiler.version == ourCompiler().version ? Family::Ours : Family::Clang;
  } else if (!macro(output, "__GNUC__").empty()) {
    compiler.family = Family::Gcc;
    compiler.version = text("gcc {0}.{1}.{2}", macro(output, "__GNUC__"), macro(output, "__GNUC_MINOR__"),
                            macro(output, "__GNUC_PATCHLEVEL__"));
  } else {
    return guessFromName(program, program + " is neither Clang nor GCC");
  }
  compiler.parseFlags = includeFlags(output, directory);
  compiler.parseFlags.push_back("--target=" + compiler.target);
  if (llvm::none_of(toolchainFlags, [](llvm::StringRef flag) { return flag.ltrim('-').starts_with("std="); }))
    compiler.parseFlags.push_back(standardFlag(output));
  if (macro(output, "__ARM_SIZEOF_MINIMAL_ENUM") == "1") compiler.parseFlags.emplace_back("-fshort-enums");
  return compiler;
}

}  // namespace corosize
