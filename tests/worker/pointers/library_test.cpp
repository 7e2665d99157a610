// What the proof takes the standard library, and visible functions, to do with a pointer.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "harness/fixing.h"
#include "support/error.h"

namespace corosize::test {
namespace {

constexpr const char* kPrelude = R"(#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <tuple>
struct Wire { const char* from; const char** to; void join() const { *to = from; } };
struct Late { Wire wire; ~Late() { wire.join(); } };
union Pun { char* p; long n; };
struct Key { char bytes[8]; };
const Key* last;
bool operator<(const Key& a, const Key&) { last = &a; return false; }
template <> struct std::hash<Key> { std::size_t operator()(const Key& key) const { last = &key; return 0; } };
int total(std::span<const char> bytes) { int sum = 0; for (char c : bytes) sum += c; return sum; }
struct Big { char text[900]; Key key; std::string name; std::vector<int> list; std::vector<std::vector<int>> lists;
             std::vector<std::unique_ptr<int>> owners; std::optional<std::unique_ptr<int>> owner; };
)";

/// Code in front of a large object b, beside it, and after the suspension that follows.
struct Row {
  const char* before;
  const char* beside;
  const char* after;
};

bool isAboutPointers(llvm::StringRef codes) {
  constexpr Code kCodes[] = {Code::BorrowedBy,    Code::PerhapsBorrowedBy, Code::StillPointedTo, Code::KeptBy,
                             Code::StoredOutside, Code::PassedToUnknown,   Code::GivenToUnknown};
  return llvm::any_of(llvm::split(codes, ' '),
                      [&](llvm::StringRef code) { return llvm::is_contained(kCodes, codeNamed(code)); });
}

void checkFixed(llvm::ArrayRef<Row> rows, bool expected) {
  std::string source = kPrelude;
  std::vector<std::string> lines;
  for (const auto [index, row] : llvm::enumerate(rows)) {
    lines.push_back(
        text("Task f{0}(std::string_view view, std::span<char> span) {{ {1} Big b; fill(b.text, 0, 9); "
             "emit(peek(b.text)); {2} co_await Tick{{}; {3} }\n",
             index, row.before, row.beside, row.after));
    source += lines.back();
  }
  const Report report = offers(source);
  for (const auto [index, line] : llvm::enumerate(lines)) {
    const std::string why = whyItStays(named(report, text("f{0}", index)), "b");
    // Releasing a shared_ptr runs a deleter that is not seen, which is a doubt about the stack and not about pointers.
    const std::string allowed = llvm::StringRef(line).contains("make_shared") ? "unseen-may-nest" : "";
    CHECK_MESSAGE((expected ? why == allowed : isAboutPointers(why)), line, why);
  }
}

TEST_CASE("a pointer that is stored indirectly stops the fix") {
  constexpr const char* kPointer = "const char* p;";
  constexpr const char* kRead = "emit(*p);";
  checkFixed({{kPointer, "std::tie(p) = std::tuple<const char*>(b.text);", kRead},
              {kPointer, "std::pair<const char*&, int> to(p, 1); to = std::pair<const char*, int>(b.text, 2);", kRead},
              {kPointer, "std::atomic_ref<const char*>(p).store(b.text);", kRead},
              {kPointer, "std::ranges::fill(std::span(&p, 1), +b.text);", kRead},
              {kPointer, "Wire{b.text, &p}.join();", kRead},
              {kPointer, "{ Late late{{b.text, &p}}; }", kRead},
              {"", "char* sent = b.text; std::fwrite(&sent, sizeof sent, 1, stdout);", ""},
              {"long n;", "Pun u{b.text}; n = u.n;", "emit(*reinterpret_cast<char*>(n));"},
              {"char kept[8];",
               "alignas(8) char raw[8]; new (raw) char*(b.text); for (int i = 0; i < 8; ++i) kept[i] = raw[i];",
               "opaque(kept);"},
              {"std::map<std::string, std::string_view> m;", "m.emplace(b.name, b.name);", "emit(m.at(\"\")[0]);"},
              {"", "emit(std::less<Key>()(b.key, b.key));", "emit(last->bytes[0]);"},
              {"", "emit(std::hash<Key>()(b.key));", "emit(last->bytes[0]);"}},
             false);
}

TEST_CASE("memory that the object takes over stops the fix") {
  constexpr const char* kRaw = "int* p = new int(1);";
  constexpr const char* kList = "std::vector<int> v{1}; int* p = v.data();";
  constexpr const char* kRead = "emit(*p);";
  checkFixed({{kRaw, "b.owners.emplace_back(p);", kRead},
              {kRaw, "b.owner.emplace(p);", kRead},
              {kRaw, "int* all[] = {p}; b.owners = decltype(b.owners)(all, all + 1);", kRead},
              {kList, "b.list = std::move(v);", kRead},
              {kList, "b.list = std::exchange(v, {});", kRead},
              {kList, "std::ranges::swap(v, b.list);", kRead},
              {kList, "std::swap_ranges(&v, &v + 1, &b.list);", kRead},
              {kList, "std::move(&v, &v + 1, std::back_inserter(b.lists));", kRead},
              {kList, "std::tie(b.list) = std::forward_as_tuple(std::move(v));", kRead}},
             false);
}

TEST_CASE("reading and copying keep nothing") {
  checkFixed(
      {{"", "emit(view == b.text);", "emit(view[0]);"},
       {"", "std::copy(b.text, b.text + 3, span.begin());", "emit(span[0]);"},
       {"", "emit(total(b.text));", ""},
       {"", "if (view.empty()) throw std::runtime_error(b.text);", ""},
       {"std::shared_ptr<std::string> s;", "s = std::make_shared<std::string>(b.text);", "emit(s->size());"},
       {"std::vector<int> v;", "v = b.list;", "emit(v[0]);"},
       {"std::vector<int> v;", "std::copy(b.list.begin(), b.list.end(), std::back_inserter(v));", "emit(v[0]);"}},
      true);
}

}  // namespace
}  // namespace corosize::test
