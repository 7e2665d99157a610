// What does another Clang's final code show of its frames? It keeps the names of the values that it reloads:
//
//   %buf.reload.addr = getelementptr inbounds nuw i8, ptr %0, i64 32
#pragma once

#include <llvm/ADT/StringRef.h>

#include <map>
#include <set>
#include <string>

#include "support/bytes.h"

namespace llvm {
class Module;
}

namespace corosize {

struct Address {
  std::set<std::string> names;
  Bytes accessed = 0;  ///< The size of a value that is loaded or stored there.
};
using Addresses = std::map<Bytes, Address>;  ///< By offset.

struct OtherCode {
  std::map<std::string, Addresses> frames;  ///< By the symbol of each coroutine that has a resume function.
  std::set<std::string> exported;           ///< The functions that it defines for other units.
};

OtherCode readCode(const llvm::Module& module);

/// From its printed form, for a Clang whose code our LLVM is too old to load.
OtherCode readPrintedCode(llvm::StringRef printed);

/// The symbol in the first line of a printed function.
std::string symbolDefinedBy(llvm::StringRef function);

}  // namespace corosize
