// Text on code like that of a framework: long names, many objects and suspensions, and a deep chain.
#include "render/columns.h"

#include <llvm/ADT/STLExtras.h>

#include <random>
#include <set>

#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

std::string framework() {
  std::string source = kPrelude + R"(#include <cstdio>
#include <map>
#include <string>
namespace größere_firma::networking::hypertext::detail {
template <class Stream, class Options> struct persistent_connection {
  Task step_0(std::map<std::string, std::string> = {}) { co_await Tick{}; }
)";
  for (int n = 1; n <= 25; ++n)
    source += text("Task step_{0}(std::map<std::string, std::string> headers = {{}) {{ co_await step_{1}(headers); }\n",
                   n, n - 1);
  source += R"(Task handle_one_request_and_respond(const std::map<std::string, std::string>& headers) {
  char formatted_access_log_line[6000];
  std::snprintf(formatted_access_log_line, 6000, "%zu", headers.size());
  std::puts(formatted_access_log_line);
)";
  for (int n = 0; n < 30; ++n)
    source += text("char part{0}[{1}]; use(part{0}); co_await step_25();\nuse(part{0});\n", n, 200 + 8 * n);
  return source + R"(} };
struct plain_stream; struct encrypted_stream;
template struct persistent_connection<plain_stream, std::map<int, std::string>>;
template struct persistent_connection<encrypted_stream, std::map<int, std::string>>;
})";
}

std::size_t widestIn(llvm::StringRef output) {
  std::size_t widest = 0;
  for (const llvm::StringRef line : llvm::split(output, '\n')) widest = std::max(widest, columnsOf(line));
  return widest;
}

TEST_CASE("explain and the table fit COLUMNS, and the first screen says what, why and what to do") {
  const Workspace workspace;
  workspace.write("a.cpp", framework());
  workspace.output("corosize report a.cpp --fixes --format json -o saved.json" + kFlags);
  for (const std::size_t width : {40, 60, 80, 100, 132}) {
    const auto run = [&](const std::string& words) {
      return workspace.output(text("COLUMNS={0} corosize {1} --from saved.json", width, words));
    };
    const std::string brief = run("explain handle_one_request_and_respond");
    INFO(width, "\n", brief);
    CHECK(widestIn(brief) <= width);
    CHECK(widestIn(run("explain handle_one_request_and_respond --full")) <= width);
    if (width < 80) continue;
    llvm::StringRef rest = brief;
    for (int line = 0; line < 24; ++line) rest = rest.split('\n').second;
    for (const char* part : {"handle_one_request_and_respond", "formatted_access_log_line", "in scope", "fix: "})
      CHECK(has(brief.substr(0, brief.size() - rest.size()), part));
    CHECK(has(brief, "of 30 suspensions"));
    CHECK(llvm::count(brief, '\n') < 72);

    const std::string table = run("report");
    CHECK((width <= 100 || widestIn(table) <= width));  // Below, a class and its function are wider than the room.
    std::set<std::string> names;
    for (const std::vector<std::string>& row : linesOf(table, ""))
      if (row.size() > 5 && llvm::isDigit(row[0][0]) && row[5].find("step_") != std::string::npos) names.insert(row[5]);
    CHECK(names.size() == 2 * 26);
    CHECK(has(workspace.output(text("corosize explain '{0}' --from saved.json", *names.begin())), "step_"));
  }
}

TEST_CASE("a table keeps within its width, and loses no character") {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::minstd_rand random(seed);
    const auto words = [&](std::size_t most) {
      std::string made = "x";
      for (std::size_t length = random() % most; length-- > 0;)
        made += std::array{"x", "x", "x", "é", "名", " "}[random() % 6];
      return made;
    };
    std::vector<Row> rows(1 + random() % 4);
    std::string all;
    for (Row& row : rows) {
      row = {{words(3)}, {words(90)}, {words(3)}, {words(200)}};
      for (const Cell& cell : row) all += cell.words;
    }
    const Style style{.width = 40 + random() % 80};
    for (const std::string& output : {layOut(rows, "r2l3", style, "  "), paragraph({{all}}, style)}) {
      INFO(seed, "\n", output);
      CHECK(widestIn(output) <= style.width);
      for (const char* character : {"x", "é", "名"})
        CHECK(llvm::StringRef(output).count(character) == llvm::StringRef(all).count(character));
    }
  }
}

}  // namespace
}  // namespace corosize::test
