// Which function does a pointer, a reference or a function object stand for?
//
//   auto start = &child; co_await start();          // child
//   Task retry(Task (*start)()) { ... start() ... }  // whatever each caller passes
//   co_await ready().then([] { return child(); });   // the lambda, which `then` keeps for later
#pragma once

#include "worker/frontend/outline.h"
#include "worker/tasks/tasks.h"
#include "worker/uses/callees.h"

namespace corosize {

struct Target {
  const clang::FunctionDecl* function = nullptr;
  unsigned parameter = 0;  ///< Or else the parameter that holds it, from 1. If 0, it is unknown.
};

/// `value` is a function, or a pointer to a function or member function.
Target targetOf(const clang::Expr& value, const Outline& outline, Callees& callees);

/// Whether the type is one of those, and a call of it can make a task.
bool pointsToTaskMaker(clang::QualType type, TaskTypes& tasks);

/// Those of a class's call operators that can make a task. Of a template, the instances that exist.
std::vector<const clang::FunctionDecl*> taskMakingOperators(clang::QualType type, TaskTypes& tasks);

/// Whether `definition` leads to a call of its argument of the type `callable`, or to a function that answers for it.
bool seesToCallable(const clang::FunctionDecl& definition, clang::QualType callable, TaskTypes& tasks);

}  // namespace corosize
