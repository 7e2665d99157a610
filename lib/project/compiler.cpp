#include "project/compiler.h"

#include <clang/Options/OptionUtils.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>
#include <llvm/TargetParser/Triple.h>
#include <clang/Basic/Version.inc>

#include <set>

#include "project/flags.h"
#include "project/launch.h"
#include "project/msvc.h"
#include "support/error.h"
#include "support/files.h"
#include "support/inputs.h"

namespace corosize {
namespace {

llvm::StringRef restOfLine(llvm::StringRef output, const std::string& start) {
  return output.split("\n" + start).second.split('\n').first.trim();
}

std::string macro(llvm::StringRef output, const std::string& name) {
  return restOfLine(output, "#define " + name + " ").str();
}

/// By name, with the parameters of those that have any.
using Macros = std::map<llvm::StringRef, llvm::StringRef>;

Macros macrosIn(llvm::StringRef output) {
  Macros macros;
  for (llvm::StringRef line : llvm::split(output, '\n'))
    if (line.consume_front("#define ")) macros.insert(line.split(' '));
  return macros;
}

void define(llvm::StringRef name, llvm::StringRef value, Arguments& flags) {
  flags.insert(flags.end(), {"-U" + name.split('(').first.str(), text("-D{0}={1}", name, value)});
}

/// The real path of the file that a word of a command runs, or "".
std::string executableOf(const Arguments& launcher, const std::string& word, const std::string& directory) {
  if (llvm::sys::path::has_parent_path(word))
    return llvm::sys::fs::is_regular_file(realPath(word, directory)) ? realPath(word, directory) : "";
  const std::string path = variableBehind(launcher, "PATH").value_or("");
  const llvm::SmallVector<llvm::StringRef> directories(llvm::split(path, ':'));
  const llvm::ErrorOr<std::string> found = word.empty() ? std::make_error_code(std::errc::invalid_argument)
                                                        : llvm::sys::findProgramByName(word, directories);
  return found ? realPath(*found) : "";
}

bool isScript(const std::string& executable) {
  const auto start = llvm::MemoryBuffer::getFileSlice(executable, 2, 0);
  return start && (*start)->getBuffer() == "#!";
}

/// The directories of a variable such as CPATH, each after `option`.
Arguments pathFlags(const Arguments& launcher, llvm::StringRef variable, const std::string& option) {
  Arguments flags;
  if (const std::string list = variableBehind(launcher, variable).value_or(""); !list.empty())
    for (const llvm::StringRef entry : llvm::split(list, ':'))
      flags.insert(flags.end(), {option, entry.empty() ? "." : entry.str()});
  return flags;
}

/// The compiler's own search list, except that its built-in headers (stddef.h, intrinsics), which only it can
/// parse, give way to ours.
Arguments includeFlags(llvm::StringRef output, const Arguments& added, const std::string& directory) {
  std::set<std::string> ordinary;  // It lists these too, and they are no system's.
  for (std::size_t at = 0; at < added.size(); at += 2)
    if (added[at] == "-I") ordinary.insert(realPath(added[at + 1], directory));
  Arguments flags{"-nostdinc"};
  const llvm::StringRef list = output.split("#include <...> search starts here:\n").second.split("End of search").first;
  for (const llvm::StringRef line : llvm::split(list, '\n')) {
    if (line.trim().empty() || line.ends_with("include-fixed")) continue;
    const std::string path = realPath(line.trim(), directory);
    if (ordinary.contains(path)) continue;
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

/// For a compiler that gave no answer.
Compiler standIn(const Arguments& launcher, const std::string& program, const Arguments& toolchainFlags,
                 const std::string& directory, const ParserQueries& parser, std::string problem) {
  const llvm::StringRef name = llvm::sys::path::filename(program);
  const bool oursByName =
      (name.starts_with("clang") && name.ends_with("-" CLANG_VERSION_MAJOR_STRING)) || program == ourCompiler().program;
  // Our driver can do what the environment asks for headers. What a script would do, nobody knows.
  const bool plain = !isScript(executableOf(launcher, program, directory)) &&
                     !variableBehind(launcher, "CCC_OVERRIDE_OPTIONS") && !hasScripts(launcher);
  Compiler compiler = oursByName && plain ? ourCompiler() : guessFromName(program, std::move(problem));
  if (!launcher.empty()) {
    llvm::append_range(compiler.parseFlags, pathFlags(launcher, "CPATH", "-I"));
    llvm::append_range(compiler.parseFlags, pathFlags(launcher, "CPLUS_INCLUDE_PATH", "-isystem"));
  }
  if (compiler.family != Family::Ours) compiler.ownFlags = parser.unknownMachineFlags(toolchainFlags, compiler.target);
  return compiler;
}

llvm::Expected<std::string> probe(const Compiler& compiler, Arguments flags, const std::string& directory) {
  flags.insert(flags.end(), {"-E", "-dM", "-v"});
  return runProgram(commandOf(compiler, flags, "c++", "/dev/null"), directory);
}

/// GCC and Clang disagree on whether uint32_t is `unsigned` or `unsigned long` on some targets, and so on which
/// overloads differ and how they are mangled. Headers take such types from these macros.
void adoptIntegerTypes(const Macros& macros, Arguments& flags) {
  static const llvm::Regex integer("^__U?INT([0-9]+|_LEAST[0-9]+|_FAST[0-9]+|MAX|PTR)_(TYPE__|MAX__|C\\(c\\))$");
  for (const auto& [name, value] : macros)
    if (integer.match(name)) define(name, value, flags);
}

/// Our parser does not see `compiler.ownFlags`, so it is told the features that they announce.
void adoptFeatures(const Macros& macros, Arguments flags, const std::string& directory, Compiler& compiler) {
  std::erase_if(flags, [&](const std::string& flag) { return llvm::is_contained(compiler.ownFlags, flag); });
  const std::optional<std::string> answer = llvm::expectedToOptional(probe(compiler, flags, directory));
  if (!answer) return;
  Macros without = macrosIn(*answer);
  for (const auto& [name, value] : macros)
    if (without[name] != value && llvm::all_of(value, llvm::isDigit) && !name.starts_with("__FLT"))
      define(name, value, compiler.parseFlags);
}

/// Everything that tells this compiler from one of the same name and version, and is the same in another checkout.
std::string identityOf(const Compiler& compiler, llvm::StringRef output, const Arguments& options,
                       const std::string& directory) {
  constexpr Bytes kLargestScript = Bytes{4} << 20;
  std::string identity;
  for (const std::string& word : commandOf(compiler)) {
    const std::string file = llvm::sys::fs::is_regular_file(realPath(word, directory)) && word != compiler.program
                                 ? realPath(word, directory)
                                 : executableOf(compiler.launcher, word, directory);
    if (Bytes size = 0; !file.empty() && !llvm::sys::fs::file_size(file, size))
      identity += size > kLargestScript ? std::to_string(size) : llvm::expectedToOptional(readFile(file)).value_or("");
  }
  for (const auto& [name, value] : macrosIn(output)) identity += text("{0} {1}\n", name, value);
  identity = hashContents(identity + restOfLine(output, "gcc version ").str());
  for (const llvm::StringRef option : options)
    if (!option.contains("-compilation-dir=")) identity += " " + option.str();
  return identity;
}

/// Where Clang's headers are installed beside this program. In the build tree that is "", and they are where the build
/// found them.
const std::string& installedDirectory() {
  static const std::string directory = [] {
    const std::string program = llvm::sys::fs::getMainExecutable("corosize", nullptr);
    const std::string beside = realPath("../lib/corosize", llvm::sys::path::parent_path(program));
    return llvm::sys::fs::exists(beside + "/include") ? beside : "";
  }();
  return directory;
}

}  // namespace

unsigned releaseOf(llvm::StringRef version) {
  unsigned release = 0;
  return version.split(' ').second.split('.').first.getAsInteger(10, release) ? 0 : release;
}

bool isNewerThanTested(llvm::StringRef version) { return releaseOf(version) > (version.starts_with("gcc") ? 16 : 23); }

Compiler ourCompiler() {
  return {.program = installedDirectory().empty() ? COROSIZE_CLANG : installedDirectory() + "/clang++",
          .version = "clang " CLANG_VERSION_STRING};
}

std::string ourResourceDirectory() {
  return installedDirectory().empty() ? clang::GetResourcesPath(COROSIZE_CLANG) : installedDirectory();
}

Arguments commandOf(const Compiler& compiler) {
  Arguments command = compiler.launcher;
  command.push_back(compiler.program);
  return command;
}

Arguments commandOf(const Compiler& compiler, const Arguments& flags, const char* language, const std::string& source) {
  Arguments command = commandOf(compiler);
  llvm::append_range(command, compiler.takesMsvcSyntax ? toMsvcSyntax(flags) : flags);
  llvm::append_range(command, compiler.takesMsvcSyntax ? Arguments{"/TP", "--"} : Arguments{"-x", language});
  command.push_back(source.starts_with("-") ? "./" + source : source);
  return command;
}

Arguments frontEndArguments(llvm::StringRef printed) {
  for (const llvm::StringRef line : llvm::split(printed, '\n'))
    if (const Arguments words = line.contains("-cc1") ? splitCommand(line) : Arguments();
        words.size() > 2 && words[1] == "-cc1")
      return {words.begin() + 2, words.end()};
  return {};
}

bool dependsOnDirectory(const Arguments& launcher, const std::string& program) {
  return !launcher.empty() || (llvm::sys::path::has_parent_path(program) && !llvm::sys::path::is_absolute(program)) ||
         isScript(executableOf(launcher, program, "/"));
}

Compiler identifyCompiler(const Compiler& named, const Arguments& toolchainFlags, const std::string& directory,
                          bool mayRun, const ParserQueries& parser) {
  const Arguments& launcher = named.launcher;
  const std::string& program = named.program;
  if (program == ourCompiler().program && launcher.empty()) return ourCompiler();
  if (llvm::sys::path::stem(program).equals_insensitive("cl"))
    return {.family = Family::Clang,
            .program = program,
            .version = "msvc",
            .problem = "MSVC does not tell the size of a frame"};
  Compiler compiler = named;
  llvm::Expected<std::string> answer = mayRun ? probe(compiler, toolchainFlags, directory)
                                              : failure("{0} was not run, because of --no-run-compiler", program);
  if (!answer) return standIn(launcher, program, toolchainFlags, directory, parser, llvm::toString(answer.takeError()));

  const std::string output = "\n" + *answer;
  compiler.target = restOfLine(output, "Target: ");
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
  // It was given none of the preprocessor's flags, so those that it has come from a script or the environment.
  const Arguments options = compiler.family == Family::Gcc ? splitCommand(restOfLine(output, "COLLECT_GCC_OPTIONS="))
                                                           : frontEndArguments(output);
  compiler.identity = identityOf(compiler, output, options, directory);
  compiler.wrapped =
      compiler.family == Family::Ours &&
      (!launcher.empty() || executableOf(launcher, program, directory) != realPath(ourCompiler().program));
  Arguments added = preprocessorFlags(options);
  if (compiler.family == Family::Gcc) llvm::append_range(added, pathFlags(launcher, "CPATH", "-I"));
  Arguments& flags = compiler.parseFlags;
  flags = includeFlags(output, added, directory);
  llvm::append_range(flags, added);
  if (const std::string asked = optimizationLevel(toolchainFlags), used = optimizationLevel(options);
      !options.empty() && used != asked && (used != "-O3" || asked < "-O4" || asked > "-Ofast"))
    flags.push_back(used);  // -O4 and -Ofast become -O3 by themselves.
  if (llvm::any_of(options, [](llvm::StringRef option) { return option.starts_with("-flto="); }))
    flags.emplace_back("-fno-lto");

  const Macros macros = macrosIn(output);
  if (compiler.family != Family::Ours) compiler.ownFlags = parser.unknownMachineFlags(toolchainFlags, compiler.target);
  if (!compiler.ownFlags.empty()) adoptFeatures(macros, toolchainFlags, directory, compiler);
  // A flag that our parser does not see may be the one that chose 32 bits: -march=rv32i_xvendor.
  const llvm::Triple target(compiler.target);
  const bool narrowed = target.isRISCV64() && macro(output, "__SIZEOF_POINTER__") == "4";
  flags.push_back("--target=" + (narrowed ? target.get32BitArchVariant().str() : compiler.target));
  if (!named.takesMsvcSyntax &&
      llvm::none_of(toolchainFlags, [](llvm::StringRef flag) { return flag.ltrim('-').starts_with("std="); }))
    flags.push_back(standardFlag(output));
  if (macro(output, "__ARM_SIZEOF_MINIMAL_ENUM") == "1") flags.emplace_back("-fshort-enums");
  if (compiler.family == Family::Gcc) adoptIntegerTypes(macros, flags);
  return compiler;
}

}  // namespace corosize
