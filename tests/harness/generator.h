// Random coroutines with scopes, loops, jumps, escaping pointers, noisy destructors and library idioms. They have no
// undefined behaviour, and a seed always gives the same one.
//
// A generated program prints what its coroutines compute. On standard error it says
//   size f7 1056      what operator new received for f7
//   read f7 b3 41     f7 read from its buffer b3 what it wrote before it suspended on line 41
#pragma once

#include "harness/workspace.h"

namespace corosize::test {

enum class Shape {
  Short,
  Long,
  Eventful,  ///< Long, with children, results and exceptions. Each is also cancelled at its suspensions.
};

/// Writes a.cpp and its headers. Its coroutines are f<first> to f<first + count - 1>, some of them templates with two
/// instantiations. With -DOTHER_BUILD it compiles more.
void generateProgram(const Workspace& workspace, unsigned first, unsigned count, Shape shape = Shape::Long);

/// How many coroutines a property test tries: $COROSIZE_TEST_SEEDS, or `usual`.
unsigned seedCount(unsigned usual);

}  // namespace corosize::test
