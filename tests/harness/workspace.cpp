#include "harness/workspace.h"

#include <llvm/ADT/STLExtras.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "model/json.h"
#include "model/spelling.h"
#include "support/names.h"

namespace corosize::test {
namespace {

const Occupant* findOccupant(const Coroutine& coroutine, const std::string& name) {
  for (const Slot& slot : coroutine.slots)
    for (const Occupant& occupant : slot.occupants)
      if (occupant.name == name) return &occupant;
  return nullptr;
}

}  // namespace

bool has(const std::string& whole, const std::string& part) {
  if (llvm::StringRef(whole).contains(part)) return true;
  MESSAGE("looked for: ", part, "\nin: ", whole);
  return false;
}

bool hasInOrder(const std::string& whole, const std::string& first, const std::string& second) {
  return has(whole, first) && has(whole, second) && whole.find(first) < whole.find(second);
}

std::string testdata(const std::string& name) { return must(readFile(COROSIZE_SOURCE_DIR "/testdata/" + name)); }

Workspace::Workspace(const std::string& name) : scratch_(must(Scratch::create())), directory_(scratch_ / name) {
  write("task.hpp", testdata("task.hpp"));
}

void Workspace::write(const std::string& name, const std::string& contents) const {
  std::filesystem::create_directories(std::filesystem::path(*this / name).parent_path());
  REQUIRE(llvm::toString(writeFile(*this / name, contents)).empty());
}

std::string Workspace::read(const std::string& name) const { return must(readFile(*this / name)); }

Overlay Workspace::snapshot() const {
  Overlay files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(directory_))
    files[entry.path()] = entry.is_regular_file() ? must(readFile(entry.path().string())) : "";
  return files;
}

void Workspace::database(const std::vector<std::pair<std::string, std::string>>& commands) const {
  Json entries = Json::array();
  for (const auto& [file, command] : commands)
    entries.push_back({{"directory", directory_}, {"file", file}, {"command", command}});
  write("compile_commands.json", entries.dump());
}

Ran Workspace::run(const std::string& line) const {
  const char* script = R"(export PATH="${1%/*}:$PATH" COROSIZE_CACHE_DIR="$2/cache" COLUMNS=1000
                          bash -c "$3" >"$2/out" 2>"$2/err"
                          echo $?)";
  const std::string status =
      must(runProgram({"bash", "-c", script, "bash", COROSIZE_PROGRAM, scratch_.directory(), line}, directory_));
  return {std::stoi(status.substr(status.find_last_not_of("0123456789\n") + 1)), must(readFile(scratch_ / "out")),
          must(readFile(scratch_ / "err"))};
}

std::string Workspace::output(const std::string& line) const {
  Ran ran = run(line);
  REQUIRE_MESSAGE(ran.status == 0, line, "\n", ran.err, ran.out.substr(0, 2000));
  return std::move(ran.out);
}

Report Workspace::report(const std::string& arguments) const {
  return must(parseReport(output("corosize report --format json " + arguments)));
}

const Coroutine& named(const Report& report, const std::string& name) {
  const auto matches = [&](const Coroutine& coroutine) { return bareName(coroutine.name) == name; };
  REQUIRE_MESSAGE(llvm::count_if(report.coroutines, matches) == 1, name);
  return *llvm::find_if(report.coroutines, matches);
}

Report reportOf(const std::string& source, const std::string& flags) {
  const Workspace workspace;
  workspace.write("prelude.hpp", "#include \"task.hpp\"\n[[gnu::leaf]] void use(const void*);\n");
  workspace.write("a.cpp", source);
  return workspace.report("a.cpp --no-cache -- -std=c++20 -include prelude.hpp " + flags);
}

Coroutine frameOf(const std::string& source, const std::string& flags) { return named(reportOf(source, flags), "f"); }

const Occupant& occupantOf(const Coroutine& coroutine, const std::string& name) {
  REQUIRE_MESSAGE(findOccupant(coroutine, name), name);
  return *findOccupant(coroutine, name);
}

std::string causeOf(const Coroutine& coroutine, const std::string& name) {
  const Occupant* occupant = findOccupant(coroutine, name);
  return occupant ? spell(occupant->cause).str() : "absent";
}

}  // namespace corosize::test
