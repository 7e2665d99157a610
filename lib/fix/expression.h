// Take an expression's temporaries, arguments or inlined locals out of the frame.
//
//   co_await sleep(hash(load()));   =>   const auto hash_result = hash(load());
//                                        co_await sleep(hash_result);
//   post(Message{});                =>   [&] { post(Message{}); }();
//   helper();                       =>   [[clang::noinline]] helper();
#pragma once

#include <llvm/Support/Error.h>

#include "fix/subject.h"

namespace corosize {

/// A number within a statement that suspends, which may as well be computed in front of that statement.
struct Split {
  const clang::Expr* expr = nullptr;
  Span moved;
  Span statement;
  std::string name;  ///< For the constant that takes its place.
};

/// The smallest such part of `statement` that holds every mention of `variable` there.
std::optional<Split> splitAround(const Subject& subject, const clang::VarDecl& variable, const clang::Stmt& statement);

llvm::Expected<Variants> isolateTemporary(const Subject& subject, unsigned object);

/// `call` is where the line table puts the call that brought `name` in.
llvm::Expected<Variants> stopInlining(const Subject& subject, const Location& call, const std::string& name);

}  // namespace corosize
