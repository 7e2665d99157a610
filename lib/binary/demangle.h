// Names from symbols.
#pragma once

#include <string>

namespace corosize {

/// As near as a symbol allows to what the source would be named: "ns::serve(Socket)", "main::(lambda)(int)".
std::string nameOfSymbol(const std::string& symbol);

}  // namespace corosize
