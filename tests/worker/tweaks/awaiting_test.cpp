// A split is safe only for what the `library` table lists.
#include "harness/fixing.h"
#include "harness/program.h"
#include "support/error.h"

namespace corosize::test {
namespace {

const std::string kJobs = "-include job.hpp";

/// A coroutine that waits once, does `before`, and holds a buffer over `await` in a branch.
std::string branching(const std::string& type, const std::string& await, const std::string& before = "") {
  return text(
      "{0} f(int n) {{ co_await Tick{{}; {2} if (n) {{ char b[900]; fill(b, 0, n); {1} emit(peek(b)); } "
      "co_await Tick{{}; {3} }",
      type, await, before, type == "Job<int>" ? "co_return 1;" : "");
}

/// A project whose one coroutine can be split, with its types in an unnamed namespace.
struct Splittable {
  Splittable() {
    workspace.write("src/a.cpp",
                    "#include \"../task.hpp\"\nvoid use(char*);\nnamespace { struct Sleep : Tick {}; }\n"
                    "Task f(int n) { co_await Tick{}; if (n) { char b[2000]; use(b); co_await Sleep{}; use(b); } }\n");
    workspace.output("mkdir .git");
  }
  std::string run(const std::string& command) const {
    return workspace.output(text("corosize {0} src/a.cpp -- -std=c++20 -O2 2>&1", command));
  }
  Workspace workspace;
};

TEST_CASE_FIXTURE(Splittable, "an unlisted split is measured, and the lines that are shown allow it") {
  const std::string before = workspace.read("src/a.cpp");
  const std::string said = run("fix --split");
  CHECK(workspace.read("src/a.cpp") == before);
  CHECK(has(said, "is like calling a function"));
  CHECK(has(said, "resumes whichever coroutine awaits it"));
  const std::string explained = run("explain f");
  CHECK(has(explained, "needs --unsafe --split"));
  CHECK(has(explained, "\n        tasks: [Task]\n"));

  const llvm::StringRef promised = llvm::StringRef(said).split("a split would make it ").second.split(' ').first;
  workspace.write(".corosize.yaml",
                  "library:" + llvm::StringRef(said).split("\nlibrary:").second.split("No frame").first.str());
  CHECK(has(run("fix --split"), text("-> {0} B", promised)));
}

TEST_CASE_FIXTURE(Splittable, "entries hold for the project from any file above a unit") {
  workspace.write("src/.corosize.yaml", "library:\n  tasks: Task\n");
  CHECK(has(run("fix --split"), "library:\n  awaitables: [\"*::Sleep\"]\nNo frame"));
  workspace.write(".corosize.yaml", "library:\n  awaitables: ['*Sleep']\n");
  CHECK(has(run("fix --split --diff"), "with 1 new frame"));

  workspace.write("include/.corosize.yaml", "library:\n  tasks: Other\n");
  workspace.write("include/h.hpp", "inline Task g() { co_await Tick{}; }\n");
  workspace.write("src/a.cpp", workspace.read("src/a.cpp") + "#include \"../include/h.hpp\"\n");
  CHECK(has(run("report"), "include/.corosize.yaml: its `library` entries are not used"));
  workspace.write(".corosize.yaml", "library:\n  task: [Task]\n");
  CHECK(has(workspace.run("corosize fix src/a.cpp -- -std=c++20").err, "did you mean 'tasks'"));
}

TEST_CASE("each moved await is of the task's own type, or is listed") {
  checkEach({{branching("Job<void>", "co_await inspect(make(n));"), "co_await [&]"},
             {branching("Job<int>", "co_await At{{}, 1};"), "-> Job<void>"},
             {"struct Own : Tick {};\n" + branching("Job<void>", "co_await Own{};"), "`library` entries", kStays},
             {"Task other();\n" + branching("Job<void>", "co_await other();"), "`library` entries", kStays},
             {branching("Job<void>", "co_await std::suspend_always{};"), "does not keep the coroutine handle", kStays}},
            kSplit, kJobs);
}

TEST_CASE("an entry must cover the child's own specialisation, and that must treat exceptions alike") {
  const Workspace workspace;
  workspace.write("mini.hpp", testdata("rewrites/mini.hpp"));
  // Without its parameter, which would initialise the promise.
  std::string source = testdata("rewrites/split_void_task.cpp");
  source.replace(source.find("T v{};"), 0, "promise_type() {} ");
  workspace.write("a.cpp", source);
  const auto with = [&](const char* tasks) {
    workspace.write(".corosize.yaml", text("library:\n  tasks: [{0}]\n  awaitables: [Tick]\n", tasks));
    return workspace.output("corosize fix a.cpp --split -- -std=c++20 -O2");
  };
  for (const char* tasks : {"Job<int>", "Job"}) CHECK(has(with(tasks), "handles an exception differently"));
  CHECK(workspace.read("a.cpp") == source);

  source.replace(source.find("std::terminate();"), 17,
                 "error = std::current_exception(); } std::exception_ptr error; void unused() {");
  workspace.write("a.cpp", source);
  CHECK(has(with("Job<int>"), "tasks: [Job]"));
}

TEST_CASE("an entry does not excuse what the code shows") {
  const std::string located =
      "struct Located : Tick { void await_resume(std::source_location = std::source_location::current()); };\n";
  checkEach({{branching("Task", "co_await Tick{};", "std::string text(n, 'x');"), "co_await [&]"},
             {branching("Task", "co_await Tick{};", "Watcher guard;"), "destructor of `guard`", kStays},
             {branching("Job<void>", "co_await Tick{};", "Watcher guard;"), "co_await [&]"},
             {located + branching("Job<void>", "co_await Located{};"), "source location", kStays}},
            kSplit, kJobs + " -include source_location");
}

TEST_CASE("a split in a loop needs a symmetric transfer that is a tail call") {
  const std::string source =
      "Task f(int n) { while (n--) { co_await Tick{}; if (n & 1) { char b[900]; fill(b, 0, n); "
      "co_await Tick{}; emit(peek(b)); } } }";
  CHECK(has(fix(source, kSplit + " --compiler g++").code, "co_await [&]"));
  CHECK(has(fix(source, kSplit + " --compiler g++", "-O1").said, "could deepen the stack"));
}

TEST_CASE("where each await checks for cancellation, nothing with an effect may come before the first") {
  const Workspace workspace;
  for (const char* header : {"generated.hpp", "job.hpp"}) workspace.write(header, testdata(header));
  workspace.write(".corosize.yaml", testdata("listed.yaml") + "  checks-cancellation: Job\n  effect-free: describe\n");
  const auto isSplit = [&](const std::string& start) {
    workspace.write("a.cpp",
                    "#include \"job.hpp\"\nint describe(int); int take(); int taken;\n"
                    "Job<void> read(char* b, int) { co_await Tick{}; emit(*b); }\n"
                    "Job<void> f(int n) { co_await Tick{}; if (n) { char b[2000]; " +
                        start + " emit(peek(b)); } }");
    return llvm::StringRef(workspace.output("corosize fix a.cpp --split -- -std=c++20 -O2")).contains("new frame");
  };
  CHECK(isSplit("const int k = n + 1; co_await read(b, describe(k));"));
  for (const char* start : {"co_await read(b, take());", "co_await read(b, ++taken);",
                            "Letter l(n); co_await read(b, 1);", "fill(b, 0, n); co_await Tick{};"})
    CHECK_MESSAGE(!isSplit(start), std::string(start));
}

}  // namespace
}  // namespace corosize::test
