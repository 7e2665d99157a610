// The libFuzzer target for the reader that COROSIZE_READER names. scripts/fuzz builds and runs it.
#include <cstdint>
#include <cstdlib>

#include "support/readers.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("COROSIZE_READER");
  static const auto read = corosize::test::kReaders.at(name ? name : "report");
  read({reinterpret_cast<const char*>(data), size});
  return 0;
}
