#include "harness/generator.h"

#include <llvm/Support/Process.h>

#include <random>
#include <vector>

#include "support/error.h"

namespace corosize::test {
namespace {

/// What the statements of a block can use.
struct Scope {
  std::vector<int> buffers;   ///< Declared in this block.
  std::vector<int> unfilled;  ///< Declared, and not yet readable.
  std::vector<int> writable;
  std::vector<std::string> values{"n"};  ///< Expressions of type int.
  std::vector<std::string> pointers;     ///< Of this block; they may be pointed at its buffers.
  std::vector<std::string> lists;
  bool inLoop = false;
  bool inTry = false;
  unsigned depth = 1;
};

/// A declaration and a value of type int that reads through it. {0} is a new number, {1} a buffer, {2} a value.
using Form = std::pair<const char*, const char*>;

/// Each coroutine adds one family of idioms to the plain statements, so that a failure names its family.
struct Theme {
  llvm::StringLiteral name;
  std::vector<Form> forms;
};

const std::vector<Theme> kThemes{
    {"plain", {}},
    {"optional view",
     {{"const auto p{0} = noView.value_or(b{1});", "peek(p{0}.data())"},
      {"std::optional<std::string_view> p{0}; p{0}.emplace(b{1}, 12);", "peek(p{0}->data())"},
      {"const std::variant<int, std::string_view> p{0}(b{1});", "peek(std::get<1>(p{0}).data())"}}},
    {"optional pointer",
     {{"const char* p{0} = noPointer.value_or(b{1});", "peek(p{0})"},
      {"const std::optional<const char*> p{0} = b{1};", "peek(*p{0})"},
      {"const int v{0} = std::optional<int>(peek(b{1})).value_or(1);", "v{0}"}}},
    {"views and ranges",
     {{"const auto p{0} = std::span<const char>(b{1}).first(12);", "peek(p{0}.data())"},
      {"auto p{0} = b{1} | std::views::take(12);", "peek(&*p{0}.begin())"},
      {"const auto p{0} = std::ranges::find(b{1}, b{1}[0]);", "peek(p{0})"},
      {"const auto p{0} = std::make_pair(std::cref(b{1}), 1);", "peek(p{0}.first)"},
      {"const int v{0} = std::ranges::count(std::span(b{1}, 4), 0);", "v{0}"}}},
    {"function",
     {{"const std::function<int()> p{0} = [&] {{ return peek(b{1}); };", "p{0}()"},
      {"const auto p{0} = std::bind_front(peek, +b{1});", "p{0}()"},
      {"const auto p{0} = std::make_unique<View>(View{{b{1}});", "peek(p{0}->bytes)"},
      {"const int v{0} = std::invoke([&] {{ return peek(b{1}); });", "v{0}"}}},
    {"aggregate",
     {{"const Cursor p{0}{{b{1}[0]};", "peek(&p{0}.first)"},
      {"const Nested p{0}{{.tag = 1, .views = {{{{blank}, {{b{1}}}};", "peek(p{0}.views[1].bytes)"},
      {"const std::array<const char*, 1> p{0}{{b{1}};", "peek(p{0}[0])"},
      {"int v{0} = {2}; Counter c{0}{{v{0}}; co_await Both{{{{{{}, __LINE__, v{0}}, advance(c{0}, make(n))};",
       "v{0}"}}},
    {"template", {{"auto v{0} = T(peek(b{1})) / 2; if (n == 3) co_return; emit(peek(b{1}));", "int(v{0} * 2)"}}},
    {"bystander",
     {{"const char* p{0}; char b{0}[512]; fill(b{0}, 0, {2}); auto r{0} = reader->read(p{0}); emit(peek(b{0}));",
       "peek(p{0})"},
      {"std::vector<int> r{0}(2, {2}); emit(r{0}[1] + peek(b{1}));", "n"}}},
    {"label",
     {{"int t{0} = 0; char b{0}[512] = {{}; if (n > 0) {{ again{0}: co_await At{{{{}, __LINE__}; } "
       "fill(b{0}, {0}, peek(b{0}) + 1); emit(peek(b{0})); if (++t{0} < 3) goto again{0};",
       "t{0}"}}},
    {"dropped argument",
     {{"const char* p{0} = blank; char b{0}[512]; fill(b{0}, {0}, {2}); POINT(p{0}, b{0});", "peek(p{0})"}}},
    {"discarded branch",
     {{"const char* p{0} = blank; char b{0}[512]; fill(b{0}, {0}, {2}); if constexpr (kOtherBuild) p{0} = b{0};",
       "peek(p{0})"}}},
    {"own alias", {{"auto v{0} = wire::length(b{1}); emit(peek(b{1}));", "int(sizeof v{0} + v{0})"}}},
};

class Writer {
 public:
  Writer(unsigned seed, Shape shape)
      : random_(seed),
        seed_(seed),
        isShort_(shape == Shape::Short),
        isEventful_(shape == Shape::Eventful),
        theme_(kThemes[seed % kThemes.size()]) {}

  bool isTemplate() const { return theme_.name == "template"; }

  std::string coroutine() && {
    code_ = text("{0}{1} f{2}(int n) {{  // {3}\n", isTemplate() ? "template <class T> " : "",
                 hasResult()   ? "Job<int>"
                 : isEventful_ ? "Job<void>"
                               : "Task",
                 seed_, theme_.name);
    hasLabel_ = !isShort_ && chance(15);
    Scope scope;
    if (isShort_) return shortBody(scope);
    if (hasLabel_) {
      nested("", scope);
      code_ += "done:\n";
    } else {
      statements(scope, 5 + below(10));
    }
    suspend(scope);
    if (chance(20)) {
      declareBuffer(scope);
      line(scope, text("emit({0});", scope.values.back()));
    }
    if (hasResult()) line(scope, leave(scope));
    return code_ + "}\n\n";
  }

 private:
  bool hasResult() const { return isEventful_ && !isTemplate() && seed_ % 3 == 0; }
  std::string leave(const Scope& scope) {
    return hasResult() ? text("co_return {0};", pick(scope.values)) : "co_return;";
  }
  unsigned below(std::size_t count) { return random_() % count; }
  bool chance(unsigned percent) { return below(100) < percent; }
  template <class T>
  T pick(const std::vector<T>& options) {
    // Recent ones are likelier, so that uses cluster as they do in real code.
    const std::size_t count = chance(70) ? std::min<std::size_t>(options.size(), 2) : options.size();
    return options[options.size() - 1 - below(count)];
  }
  std::string condition(const Scope& scope) {
    const std::string value = pick(scope.values);
    return text("({0} + n) % 3 == {1}", value, below(3));
  }
  void line(const Scope& scope, const std::string& words) {
    code_ += std::string(2 * std::size_t{scope.depth}, ' ') + words + "\n";
  }

  /// A buffer, an idiom, a few statements on either side, and mostly a last look at what the idiom made.
  std::string shortBody(Scope& scope) {
    while (scope.writable.empty()) declareBuffer(scope);
    statements(scope, below(2));
    theme_.forms.empty() ? borrow(scope) : useIdiom(scope);
    const std::string made = scope.values.back();
    statements(scope, below(3));
    suspend(scope);
    if (chance(60)) line(scope, text("emit({0});", made));
    return code_ + "}\n\n";
  }

  void nested(const std::string& head, Scope scope, const std::string& tail = "}") {
    line(scope, head + "{");
    ++scope.depth;
    scope.buffers = {};
    scope.pointers = scope.lists = {};
    statements(scope, 1 + below(isShort_ ? 2 : 6));
    --scope.depth;
    line(scope, tail);
  }

  void statements(Scope& scope, unsigned count) {
    while (count-- > 0) {
      const unsigned roll = below(100);
      if (!theme_.forms.empty() && !scope.writable.empty() && chance(20))
        useIdiom(scope);
      else if (isEventful_ && chance(20))
        awaitOthers(scope);
      else if (roll < 20)
        declareBuffer(scope);
      else if (roll < 38)
        suspend(scope);
      else if (roll < 50)
        line(scope, text("emit({0});", pick(scope.values)));
      else if (roll < 62)
        borrow(scope);
      else if (roll < 82)
        compute(scope);
      else if (roll < 88)
        jump(scope);
      else if (scope.depth < 4)
        branch(scope);
      // Most names are used briefly, and some much later.
      if (scope.values.size() > 1 && chance(35))
        scope.values.erase(scope.values.begin() + 1 + below(scope.values.size() - 1));
    }
  }

  void declareBuffer(Scope& scope) {
    if (scope.unfilled.empty() || chance(40)) {
      line(scope, text("char b{0}[{1}];{2}", ++names_, 128 << below(5), chance(20) ? "  // scratch" : ""));
      scope.unfilled.push_back(names_);
      scope.buffers.push_back(names_);
      if (chance(20)) return;
    }
    const int buffer = scope.unfilled.back();
    scope.unfilled.pop_back();
    line(scope, text("fill(b{0}, {0}, {1} + {0});", buffer, pick(scope.values)));
    scope.writable.push_back(buffer);
    scope.values.push_back(text("peek(b{0})", buffer));
  }

  void suspend(const Scope& scope) {
    const unsigned roll = below(10);
    const std::string value = pick(scope.values);
    line(scope, "co_await At{{}, __LINE__" +
                    (roll == 0   ? text(", digest(make({0}))", value)
                     : roll == 1 ? text(", peek(start(make({0})))", value)
                     : roll == 2 ? ", " + value
                                 : "") +
                    "};");
  }

  void awaitOthers(Scope& scope) {
    constexpr Form kForms[] = {
        {"const int v{0} = co_await deliver(make({1}));", "v{0}"},
        {"emit(co_await deliver(make({1})));", ""},
        {"const Receipt r{0}(Letter({1} + 1));", "r{0}.check()"},
        {"co_await inspect(make({1}));", ""},
        {"if ({2}) {{ emit(1); co_await inspect(make(n)); } else {{ emit({1}); co_await inspect(make(n)); }", ""},
        {"if ({2}) {{ Noisy g{0}({1}); co_await Tick{{}; fail(n == 2); emit(peek(g{0}.bytes)); }", ""},
        {"int v{0} = 0; {{ const Block k{0} = make({1}); co_await inspect(k{0}); v{0} = digest(k{0}); }", "v{0}"},
        {"const auto v{0} = digest(make({1})), u{0} = digest(make(n));", "(v{0} + u{0})"}};
    const auto [statement, value] = kForms[below(std::size(kForms))];
    const std::string when = condition(scope);
    line(scope, text(statement, ++names_, pick(scope.values), when));
    if (*value != 0) scope.values.push_back(text(value, names_));
  }

  void borrow(Scope& scope) {
    const int id = ++names_;
    if (scope.writable.empty() || chance(25)) {
      const unsigned roll = below(3);
      line(scope, text(roll == 0   ? "const char* p{0} = blank;"
                       : roll == 1 ? "Watcher w{0};"
                                   : "std::vector<const char*> l{0}(1, blank);",
                       id));
      if (roll < 2)
        scope.pointers.push_back(text(roll == 0 ? "p{0}" : "w{0}.watched", id));
      else
        scope.lists.push_back(text("l{0}", id));
      scope.values.push_back(text("peek({0})", roll < 2 ? scope.pointers.back() : scope.lists.back() + ".back()"));
      return;
    }
    const int buffer = pick(scope.writable);
    constexpr std::pair<const char*, const char*> kForms[] = {
        {"const char* p{0} = b{1};", "peek(p{0})"},
        {"const char* const p{0} = same(b{1});", "peek(p{0})"},
        {"const std::string_view p{0}(b{1}, 12);", "peek(p{0}.data())"},
        {"const View p{0}(b{1});", "peek(p{0}.bytes)"},
        {"const auto p{0} = [&] {{ return peek(b{1}); };", "p{0}()"},
        {"auto& p{0} = b{1};", "peek(p{0})"},
        {"keep({0}, b{1});", "peek(kept[{0}])"}};
    // A watcher reads in its destructor, so it may watch only what was declared before it.
    const std::string pointer = scope.pointers.empty() ? "" : pick(scope.pointers);
    if (!pointer.empty() && (pointer[0] == 'p' || std::stoi(pointer.substr(1)) > buffer) && chance(60)) {
      line(scope, text("{0} = b{1};", pointer, buffer));
    } else if (!scope.lists.empty() && chance(60)) {
      line(scope, text("{0}.push_back(b{1});", pick(scope.lists), buffer));
    } else {
      const auto [declaration, value] = kForms[below(std::size(kForms))];
      line(scope, text(declaration, id, buffer));
      scope.values.push_back(text(value, id));
    }
  }

  void useIdiom(Scope& scope) {
    const auto [statements, value] = theme_.forms[below(theme_.forms.size())];
    const int buffer = pick(scope.writable);
    line(scope, text(statements, ++names_, buffer, pick(scope.values)));
    scope.values.push_back(text(value, names_));
  }

  void compute(Scope& scope) {
    constexpr std::pair<const char*, const char*> kForms[] = {
        {"int v{0} = {1};", "v{0}"},
        {"const int v{0} = {1};", "v{0}"},
        {"const auto v{0} = {1} + 1;", "v{0}"},
        {"int v{0} = {1}, u{0} = 2;", "(v{0} + u{0})"},
        {"std::string s{0} = std::to_string({1});", "int(s{0}.size())"},
        {"const std::string s{0}(20 + ({1}) % 5, 'x');", "int(s{0}.size())"},
        {"Noisy g{0}({1});", "peek(g{0}.bytes)"},
        {"const Block k{0} = make({1});", "digest(k{0})"},
        {"const Block& k{0} = make({1});", "digest(k{0})"},
        {"const int v{0} = scratch({1});", "v{0}"},
        {"emit(scratch({1}));", ""},
        {"post(Letter({1}));", ""},
        {"emit(peek(Noisy({1}).bytes));", ""}};
    if (!scope.writable.empty() && chance(15))
      return line(scope, text("fill(b{0}, {0}, peek(b{0}) + 1);", pick(scope.writable)));
    const auto [statement, value] = kForms[below(std::size(kForms))];
    line(scope, text(statement, ++names_, pick(scope.values)));
    if (*value != 0) scope.values.push_back(text(value, names_));
  }

  void jump(const Scope& scope) {
    std::vector<std::string> jumps{leave(scope)};
    if (hasLabel_) jumps.emplace_back("goto done;");
    if (scope.inLoop) jumps.insert(jumps.end(), {"break;", "continue;"});
    if (scope.inTry || isEventful_) jumps.emplace_back("fail(true);");
    const std::string when = condition(scope);
    line(scope, text("if ({0}) {1}", when, pick(jumps)));
  }

  void branch(Scope scope) {
    const unsigned roll = below(10);
    if (roll < 4) {
      scope.inLoop = true;
      scope.values.push_back(text("i{0}", ++names_));
      nested(text("for (int i{0} = 0; i{0} < 2 + n % 2; ++i{0}) ", names_), scope);
    } else if (roll < 7) {
      nested(text("if ({0}) ", condition(scope)), scope);
      if (roll == 4) nested("else ", scope);
    } else if (roll == 7) {
      line(scope, "switch (n) {");
      nested("case 0: ", scope, chance(50) ? "}" : "} break;");
      nested("default: ", scope);
      line(scope, "}");
    } else if (roll == 8) {
      const std::string handler = "} catch (int) { emit(" + pick(scope.values) + "); }";
      scope.inTry = true;
      nested("try ", scope, handler);
    } else {
      nested("", scope);
    }
  }

  std::mt19937 random_;
  unsigned seed_;
  bool isShort_;
  bool isEventful_;
  const Theme& theme_;
  std::string code_;
  int names_ = 0;
  bool hasLabel_ = false;
};

}  // namespace

void generateProgram(const Workspace& workspace, unsigned first, unsigned count, Shape shape) {
  for (const char* header : {"generated.hpp", "idioms.hpp", "job.hpp"}) workspace.write(header, testdata(header));
  workspace.write(".corosize.yaml", testdata("listed.yaml"));
  std::string program = text("#include \"idioms.hpp\"\n{0}\n", shape == Shape::Eventful ? "#include \"job.hpp\"" : "");
  std::string calls;
  for (unsigned seed = first; seed < first + count; ++seed) {
    Writer writer(seed, shape);
    const auto drive = [&](const char* arguments) { return text("  drive(\"f{0}{1}\", f{0}{1});\n", seed, arguments); };
    calls += !writer.isTemplate()
                 ? drive("")
                 : drive("<int>") + drive("<short>") + "#ifdef OTHER_BUILD\n" + drive("<double>") + "#endif\n";
    program += std::move(writer).coroutine();
  }
  workspace.write("a.cpp", program + "int main() {\n" + calls + "}\n");
}

unsigned seedCount(unsigned usual) {
  const auto given = llvm::sys::Process::GetEnv("COROSIZE_TEST_SEEDS");
  return given ? std::stoul(*given) : usual;
}

}  // namespace corosize::test
