// How far the proofs read. Whatever lies beyond one of these limits counts as unknown, and so as a doubt.
#pragma once

#include <cstddef>

namespace corosize {

/// How many of the program's calls deep a pointer is followed.
constexpr std::size_t kMaxOwnCalls = 8;
/// The same with standard functions counted, which pass a value through many small layers.
constexpr std::size_t kMaxCalls = 48;
/// How many functions are read to show that one call runs no coroutine.
constexpr std::size_t kMaxFunctions = 4000;
/// Through how many functions unhandled_exception() may take the exception.
constexpr std::size_t kMaxHelpers = 2;

}  // namespace corosize
