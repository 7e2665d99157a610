// Which coroutine does a destroy function belong to? The answer comes from the symbol tables of the running program.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "corosize/frame_report.hpp"

namespace corosize::detail {

// Clang calls the destroy function SYMBOL.destroy. GCC mangles a function that takes the type SYMBOL.Frame, and adds
// .destroy. Gives SYMBOL, or nothing for any other name.
std::string_view coroutine_symbol(std::string_view destroy_function);

// Whether two units could give this name to different coroutines. May say so wrongly, but never the reverse.
bool may_be_unit_local(std::string_view symbol);

class CoroutineSymbols {
 public:
  CoroutineIdentity identify(std::uintptr_t destroy_function);

 private:
  // By module, then by link-time address.
  std::map<std::string, std::map<std::uint64_t, CoroutineIdentity>> modules_;
};

}  // namespace corosize::detail
