#include "project/flags.h"

#include <clang/Driver/Types.h>
#include <clang/Options/Options.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "project/launch.h"
#include "project/msvc.h"
#include "support/files.h"

namespace corosize {
namespace {

using namespace clang::options;

/// Options and option groups that are removed from every command.
constexpr ID kRules[] = {
    // They choose what to produce, which is for us to say.
    OPT_Action_Group, OPT_o, OPT_x, OPT__HASH_HASH_HASH, OPT_v, OPT_H, OPT__DASH_DASH,
    // They write files into the user's tree.
    OPT_M_Group, OPT_save_temps_EQ, OPT_save_stats_EQ, OPT_ftime_trace, OPT_ftime_trace_EQ, OPT__serialize_diags,
    OPT_fsave_optimization_record, OPT_fsave_optimization_record_EQ, OPT_foptimization_record_file_EQ,
    OPT_foptimization_record_passes_EQ, OPT_fstack_usage, OPT_fproc_stat_report_EQ, OPT_gen_cdb_fragment_path,
    OPT_fmodule_output, OPT_fmodule_output_EQ, OPT_dumpdir, OPT_fcrash_diagnostics_dir, OPT_fthin_link_bitcode_EQ,
    // A warning never changes a frame, and -Werror would fail the unit. But -Wno-X stays: X may be an error otherwise.
    OPT_W_Group, OPT_R_Group, OPT_pedantic_Group, OPT_fcolor_diagnostics, OPT_fdiagnostics_color_EQ,
    OPT_fdiagnostics_format_EQ,
    // We ask for just the debug information that names the slots, with true paths in it.
    OPT_DebugInfo_Group, OPT_fdebug_prefix_map_EQ, OPT_ffile_prefix_map_EQ, OPT_fdebug_compilation_dir_EQ,
    OPT_ffile_compilation_dir_EQ, OPT_fdebug_types_section,
    // Under LTO coroutines are split at link time, so compiling would give no frames.
    OPT_flto_EQ, OPT_fwhole_program_vtables, OPT_fvirtual_function_elimination, OPT_ffat_lto_objects,
    // Nothing is linked.
    OPT_l, OPT_L, OPT_Wl_COMMA, OPT_Xlinker};

/// The same for GCC's flags, which Clang's table lacks. All of these write files or talk to the build system.
constexpr llvm::StringLiteral kGccRules[] = {"-fdump-",
                                             "-fopt-info",
                                             "-fcallgraph-info",
                                             "-fdeps-",
                                             "-fmodule-mapper=",
                                             "-fprofile-note=",
                                             "-fmodules-ts",
                                             "-fdiagnostics-",
                                             "-aux-info=",
                                             "-flto",
                                             "-time=",
                                             "-fcompare-debug",
                                             "-fsave-optimization-record"};

/// GCC's flags that name a file to write in their next word.
constexpr llvm::StringLiteral kGccOutputs[] = {"-aux-info", "-dumpbase", "-dumpbase-ext"};

/// Calls `visit(option, its words)` for each option in `flags`.
template <class Visit>
void forEachOption(llvm::ArrayRef<std::string> flags, Visit visit) {
  std::vector<const char*> words;
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  const llvm::opt::InputArgList list(words.data(), words.data() + words.size());
  for (unsigned next = 0; next < words.size();) {
    const unsigned first = next;
    if (flags[first].empty() || flags[first] == "--") {
      ++next;
      continue;
    }
    const auto option = clang::getDriverOptTable().ParseOneArg(list, next, llvm::opt::Visibility(ClangOption));
    if (!option) return;  // The last flag lacks its value.
    visit(*option, flags.slice(first, next - first));
  }
}

bool matchesAny(const llvm::opt::Arg& arg, llvm::ArrayRef<ID> ids) {
  return llvm::any_of(ids, [&](ID id) { return arg.getOption().matches(id); });
}

/// The header that a precompiled header was made from, or "". Only its own Clang can load the file itself.
std::string originalHeader(const std::string& path, const std::string& directory, const Precompiled& precompiled) {
  if (const auto made = precompiled.headers.find(path); made != precompiled.headers.end()) return made->second;
  if (const llvm::StringRef beside = llvm::StringRef(path).rsplit('.').first; llvm::sys::fs::is_regular_file(beside))
    return beside.str();
  const std::string header = precompiled.readHeaderName ? precompiled.readHeaderName(path) : "";
  return header.empty() ? "" : realPath(header, directory);
}

/// Respells flags that hide from the rules. CMake passes its includes with -Xclang, and -Xassembler and -Xpreprocessor
/// give one word at a time of what -Wa and -Wp give at once.
Arguments expose(llvm::ArrayRef<std::string> words) {
  Arguments exposed;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const bool passes = at + 1 < words.size() && (words[at] == "-Xassembler" || words[at] == "-Xpreprocessor") &&
                        !llvm::StringRef(words[at + 1]).contains(',');
    if (at + 3 < words.size() && words[at] == "-Xclang" && words[at + 2] == "-Xclang" &&
        (words[at + 1] == "-include-pch" || words[at + 1] == "-include")) {
      exposed.insert(exposed.end(), {words[at + 1], words[at + 3]});
      at += 3;
    } else if (llvm::is_contained(kGccOutputs, words[at])) {
      ++at;
    } else if (passes) {
      const std::string prefix = words[at] == "-Xassembler" ? "-Wa," : "-Wp,";
      if (exposed.empty() || !exposed.back().starts_with(prefix)) exposed.push_back(prefix.substr(0, 3));
      exposed.back() += "," + words[++at];
    } else {
      exposed.push_back(words[at]);
    }
  }
  return exposed;
}

/// What -Wp or -Wa passes on, less the options that write dependency files and listings.
void keepHarmless(const llvm::opt::Arg& arg, Arguments& flags) {
  const bool assembler = arg.getOption().matches(OPT_Wa_COMMA);
  for (unsigned at = 0; at < arg.getNumValues(); ++at) {
    const llvm::StringRef value = arg.getValue(at);
    if (llvm::is_contained({"-MD", "--MD", "-MMD", "-MF", "-MT", "-MQ", "-o"}, value))
      ++at;
    else if (!value.starts_with("-M") && !value.starts_with("--MD=") && !(assembler && value.starts_with("-a")))
      flags.push_back((assembler ? "-Wa," : "-Wp,") + value.str());
  }
}

/// Meson has GCC include a header by a name under which only its precompiled form can be found.
std::string headerBehind(const std::string& name, const Arguments& words, const std::string& directory,
                         const Precompiled& precompiled) {
  Arguments searched{directory};
  for (const std::string& given : includeDirectories(words)) searched.push_back(realPath(given, directory));
  for (const std::string& place : searched) {
    if (llvm::sys::fs::exists(realPath(name, place))) break;
    for (const char* extension : {".gch", ".pch"})
      if (const auto made = precompiled.headers.find(realPath(name + extension, place));
          made != precompiled.headers.end())
        return made->second;
  }
  return name;
}

/// `compilesOther` says that the command's input is another file, as in the entries that Bazel's exporters make up
/// for headers.
bool compilesAsCxx(const Command& command, const std::string& file, llvm::StringRef language, bool compilesOther) {
  namespace types = clang::driver::types;
  const llvm::StringRef extension = llvm::sys::path::extension(file);
  const types::ID type = types::lookupTypeForExtension(extension.substr(1));
  if (type == types::TY_ModuleFile) return false;  // The entry that made it has the source.
  if (language.empty() || language == "none")
    return extension == ".ixx" || extension == ".mpp" ||
           (types::isCXX(type) && type != types::TY_CXXHeader && !types::isCuda(type) && !types::isHIP(type)) ||
           (type == types::TY_C && llvm::sys::path::filename(command.compiler).contains("++"));
  if (language != "c++" && language != "c++-module") return false;
  const bool isHeader = type == types::TY_CHeader || type == types::TY_CXXHeader ||
                        llvm::is_contained({".h++", ".inc", ".inl", ".ipp", ".tcc", ".tpp", ".def"}, extension);
  if (!isHeader) return type != types::TY_INVALID || !compilesOther;
  return !compilesOther && (command.output.ends_with(".o") || command.output.ends_with(".obj"));
}

}  // namespace

Command cleanCommand(const Arguments& arguments, const std::string& directory, const std::string& file,
                     const Precompiled& precompiled) {
  const Launch launch = unwrapLaunchers(arguments);
  Command command{.environment = launch.environment,
                  .scripts = launch.scripts,
                  .compiler = launch.compiler,
                  .isMsvc = isMsvcCommand(launch)};
  const Arguments words = expose(command.isMsvc ? fromMsvcSyntax(launch.arguments, directory, file) : launch.arguments);
  bool namesFile = false;
  bool namesOther = false;
  std::string language;
  Arguments included;
  const auto include = [&](const std::string& header) {
    if (header.empty() || llvm::is_contained(included, realPath(header, directory))) return;
    included.push_back(realPath(header, directory));
    command.flags.insert(command.flags.end(), {"-include", header});
  };

  forEachOption(words, [&](const llvm::opt::Arg& arg, llvm::ArrayRef<std::string> raw) {
    const llvm::StringRef first = raw.front();
    if (matchesAny(arg, {OPT_x})) language = arg.getValue();
    if (matchesAny(arg, {OPT_flto_EQ, OPT_fno_lto})) command.linkTimeOptimization = first != "-fno-lto";
    if (matchesAny(arg, {OPT_W_Group, OPT_pedantic_Group})) llvm::append_range(command.warnings, raw);
    if (matchesAny(arg, {OPT_W_Group}) && first.starts_with("-Wno-")) command.flags.push_back(first.str());
    if (matchesAny(arg, {OPT_o})) command.output = realPath(arg.getValue(), directory);
    if (matchesAny(arg, {OPT_fmodule_file, OPT_fprebuilt_module_path}) || first == "-fmodules" ||
        first == "-fmodules-ts")
      command.mayImport = true;
    if (matchesAny(arg, kRules) || llvm::any_of(kGccRules, [&](auto rule) { return first.starts_with(rule); })) return;

    if (matchesAny(arg, {OPT_INPUT})) {
      const std::string input = realPath(first, directory);
      namesFile = namesFile || input == file;
      namesOther = namesOther || (input != file && isSourceFile(input));
      // A word that names no file is the value of a flag that only GCC knows.
      if (!llvm::sys::fs::exists(input) && input != file) command.flags.push_back(first.str());
    } else if (matchesAny(arg, {OPT_include_pch})) {
      include(originalHeader(realPath(arg.getValue(), directory), directory, precompiled));
    } else if (matchesAny(arg, {OPT_include})) {
      include(precompiled.headers.empty() ? arg.getValue()
                                          : headerBehind(arg.getValue(), words, directory, precompiled));
    } else if (matchesAny(arg, {OPT_Wp_COMMA, OPT_Wa_COMMA})) {
      keepHarmless(arg, command.flags);
    } else {
      llvm::append_range(command.flags, raw);
    }
  });

  // The driver accepts these checks only with -flto.
  if (command.linkTimeOptimization && asksForCfi(command.flags)) command.flags.emplace_back("-fno-sanitize=cfi");

  command.isCxx = compilesAsCxx(command, file, language, namesOther && !namesFile);
  return command;
}

Arguments flagsKnownToClang(const Arguments& flags) {
  Arguments known;
  forEachOption(flags, [&](const llvm::opt::Arg& arg, llvm::ArrayRef<std::string> raw) {
    if (raw.front().starts_with(kMsvcPrefix) ||
        (!matchesAny(arg, {OPT_UNKNOWN, OPT_INPUT, OPT_fplugin_EQ, OPT_fplugin_arg}) &&
         !arg.getOption().hasFlag(Unsupported)))
      llvm::append_range(known, raw);
  });
  return known;
}

Arguments toolchainFlags(const Arguments& flags) {
  Arguments chosen;
  forEachOption(flags, [&](const llvm::opt::Arg& arg, llvm::ArrayRef<std::string> raw) {
    if (raw.front().starts_with(kMsvcPrefix) ||
        matchesAny(arg, {OPT_m_Group, OPT_target, OPT__sysroot_EQ, OPT_isysroot, OPT_stdlib_EQ, OPT_std_EQ, OPT_B,
                         OPT_nostdinc, OPT_nostdincxx, OPT_nostdlibinc, OPT_gcc_toolchain, OPT_gcc_install_dir_EQ,
                         OPT_specs_EQ, OPT_specs, OPT_config, OPT_O_Group}))
      llvm::append_range(chosen, raw);
  });
  return chosen;
}

Arguments preprocessorFlags(const Arguments& flags) {
  Arguments chosen;
  forEachOption(flags, [&](const llvm::opt::Arg& arg, llvm::ArrayRef<std::string>) {
    if (matchesAny(arg, {OPT_D, OPT_U, OPT_include, OPT_imacros, OPT_I, OPT_iquote}))
      chosen.insert(chosen.end(), {arg.getOption().getPrefixedName().str(), arg.getValue()});
  });
  return chosen;
}

Arguments includeDirectories(const Arguments& flags) {
  Arguments directories;
  forEachOption(flags, [&](const llvm::opt::Arg& arg, llvm::ArrayRef<std::string>) {
    if (matchesAny(arg, {OPT_I, OPT_iquote, OPT_isystem, OPT_idirafter})) directories.emplace_back(arg.getValue());
  });
  return directories;
}

Arguments systemDirectories(const Arguments& flags) {
  Arguments directories;
  forEachOption(flags, [&](const llvm::opt::Arg& arg, llvm::ArrayRef<std::string>) {
    if (matchesAny(arg, {OPT_isystem, OPT_idirafter, OPT_cxx_isystem})) directories.emplace_back(arg.getValue());
  });
  return directories;
}

bool asksForCfi(const Arguments& flags) {
  bool asks = false;
  forEachOption(flags, [&](const llvm::opt::Arg& arg, llvm::ArrayRef<std::string>) {
    if (matchesAny(arg, {OPT_fsanitize_EQ}))
      asks = asks || llvm::any_of(arg.getValues(), [](llvm::StringRef check) { return check.starts_with("cfi"); });
  });
  return asks;
}

bool gccMakesTailCalls(const Arguments& flags) {
  const std::string level = optimizationLevel(flags);
  bool siblings = level != "-O1";
  bool instrumented = false;
  forEachOption(flags, [&](const llvm::opt::Arg& arg, llvm::ArrayRef<std::string>) {
    if (matchesAny(arg, {OPT_foptimize_sibling_calls})) siblings = true;
    if (matchesAny(arg, {OPT_fno_optimize_sibling_calls})) siblings = false;
    if (matchesAny(arg, {OPT_fsanitize_EQ}))
      instrumented = instrumented || arg.containsValue("address") || arg.containsValue("thread");
  });
  return siblings && !instrumented && level != "-O0" && level != "-Og";
}

std::string optimizationLevel(const Arguments& flags) {
  std::string level = "-O0";
  forEachOption(flags, [&](const llvm::opt::Arg& arg, llvm::ArrayRef<std::string> raw) {
    if (matchesAny(arg, {OPT_O_Group})) level = raw.front() == "-O" ? "-O1" : raw.front();
    if (llvm::StringRef word = raw.front(); word.consume_front(kMsvcPrefix))
      level = llvm::StringSwitch<std::string>(word.substr(1))
                  .Case("Od", "-O0")
                  .Case("O1", "-Os")
                  .Cases({"O2", "Ox"}, "-O2")
                  .Default(level);
  });
  return level;
}

}  // namespace corosize
