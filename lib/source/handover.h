// Which library calls can move memory from one owner to another?
//
// Memory that a container owns counts as part of it. When that memory changes hands, whoever points to the old owner
// must be able to reach the new one, or the new one could be destroyed too soon:
//
//   int* p = a.data();  b = std::move(a);        // p now leads into b
//   int* p = new int;   owners.emplace_back(p);  // and here into owners
#pragma once

#include "source/effects.h"

namespace corosize {

/// Whether any argument can give to, and take from, any other. `owner` is the callee's class, or null.
bool exchanges(const clang::FunctionDecl& callee, const clang::CXXRecordDecl* owner);

/// Adds an edge from each old owner to each new one.
void addHandovers(const Invocation& call, const clang::CXXRecordDecl* owner, Effects& effects);

}  // namespace corosize
