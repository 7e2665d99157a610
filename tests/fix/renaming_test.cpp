// A spelling is never evidence.
#include <clang/Basic/IdentifierTable.h>
#include <clang/Basic/LangOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/DJB.h>

#include <set>

#include "harness/workspace.h"
#include "model/spelling.h"
#include "support/error.h"

namespace corosize::test {
namespace {

/// The language's own names, and those of the standard library that are not written after `std::`.
constexpr llvm::StringLiteral kKept =
    " main std promise_type get_return_object initial_suspend final_suspend return_void return_value yield_value"
    " unhandled_exception await_ready await_suspend await_resume override final gnu clang noinline coro_await_elidable"
    " define ifdef ifndef endif defined pragma once __has_cpp_attribute assert resume destroy done promise from_promise"
    " address size data str c_str empty back pop_back push_back emplace_back emplace value_or begin end first second"
    " library tasks awaitables ";

/// Every other identifier gets a name full of the words that a proof might be tempted to look for.
std::string renamed(llvm::StringRef code) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus20 = language.Coroutines = language.Bool = true;
  clang::IdentifierTable keywords(language);
  std::string result;
  bool isStandard = false;
  while (!code.empty()) {
    llvm::StringRef token = code.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    const bool isName = !token.empty() && !llvm::isDigit(token.front());
    if (code.starts_with("//") || code.starts_with("#include") || code.starts_with("# "))
      token = code.split('\n').first;
    else if (code.front() == '"' || code.front() == '\'')
      token = code.take_front(code.find(code.front(), 1) + 1);
    else if (token.empty())
      token = code.take_front(code.starts_with("::") ? 2 : 1);
    const bool isKept = !isName || isStandard || token.starts_with("__") || keywords.get(token).isKeyword(language) ||
                        kKept.contains(" " + token.str() + " ");
    result += isKept ? token.str() : text("assert_detach_{0:x}_resume_push_wait_alloca", llvm::djbHash(token));
    isStandard = token == "std" || (isStandard && (isName || token == "::"));
    code = code.drop_front(token.size());
  }
  return result;
}

/// For each coroutine, what `fix` can do and why it can do no more.
std::set<std::string> verdictsOf(const Report& report) {
  std::set<std::string> verdicts;
  for (const Coroutine& coroutine : report.coroutines) {
    std::string words = text("{0}:{1} {2}", coroutine.location.file, coroutine.location.line, coroutine.size);
    for (const Fix& fix : coroutine.fixes) {
      words += text(" {0} {1}", spell(fix.safety), fix.sizeAfter);
      for (const Reason& doubt : fix.doubts) words += " " + spell(doubt.code()).str();
    }
    for (const Remark& refusal : coroutine.refusals) words += " " + spell(refusal.reason.code()).str();
    for (const Call& call : coroutine.calls.sites) words += " " + spell(call.reason.code()).str();
    verdicts.insert(words);
  }
  return verdicts;
}

TEST_CASE("renaming every identifier that is not the language's or a library's changes no verdict") {
  const auto verdicts = [](bool renames) {
    const Workspace workspace;
    std::string units;
    for (const std::string file :
         {"task.hpp", "fixes.cpp", "traps.cpp", "outline.cpp", "rewrites/mini.hpp", "rewrites/return_overload.cpp",
          "rewrites/self_pointer.cpp", "rewrites/split_cancel_timer.cpp", "rewrites/split_inline_resume.cpp",
          "rewrites/split_polled.cpp", "rewrites/stack_handoff.cpp", "listed.yaml"}) {
      workspace.write(file, renames ? renamed(testdata(file)) : testdata(file));
      if (file.ends_with(".cpp")) units += file + " ";
    }
    return verdictsOf(workspace.report(units + "--fixes --config listed.yaml -- -std=c++20 -O2"));
  };
  const std::string plain = llvm::join(verdicts(false), "\n");
  for (const char* kind : {" safe ", " split ", " unsafe ", "not-in-library", "object-relocates"})
    CHECK(has(plain, kind));
  CHECK(llvm::join(verdicts(true), "\n") == plain);
}

}  // namespace
}  // namespace corosize::test
