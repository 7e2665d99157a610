// The memory of a running process, or of a core file. Both are 64-bit and little-endian.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <memory>

#include "support/bytes.h"
#include "support/process.h"

namespace corosize {

using Address = std::uint64_t;

constexpr Bytes kWord = 8;
constexpr Bytes kLeastPage = 4096;

struct Mapping {
  Address begin = 0;
  Address end = 0;
  bool isReadable = false;
  bool isWritable = false;
  std::string path;         ///< Of the file that it maps, or a name such as "[heap]".
  Bytes offset = 0;         ///< In that file.
  std::uint64_t inode = 0;  ///< Of that file. A core does not tell.
  bool isEmpty = false;     ///< No page of it is resident.

  bool contains(Address address) const { return begin <= address && address < end; }
};

class Memory {
 public:
  virtual ~Memory() = default;

  /// Returns whether all of it could be read. What could not is left as it was.
  virtual bool read(Address from, llvm::MutableArrayRef<char> into) = 0;

  /// The stretches that have contents, in order.
  virtual void forEachResident(const Mapping& mapping, llvm::function_ref<void(Address, Address)> visit) = 0;

  /// A name by which we can open the file that it maps.
  virtual std::string fileOf(const Mapping& mapping) const { return mapping.path; }

  /// Holds it still until resume(), or until we end in any way.
  virtual llvm::Error stop() { return llvm::Error::success(); }
  /// Fails if what has been read cannot be relied on.
  virtual llvm::Error resume() { return llvm::Error::success(); }

  /// 0 if it cannot be read.
  std::uint64_t word(Address from) {
    std::uint64_t value = 0;
    read(from, {reinterpret_cast<char*>(&value), sizeof value});
    return value;
  }

  const Mapping* mappingOf(Address address) const;

  std::vector<Mapping> mappings;  ///< In order.
  Address inProgram = 0;          ///< Within the mapping of the program's own file,
  Address inStack = 0;            ///< and within the first thread's stack.
  Arguments environment;          ///< A core does not tell.
  Bytes resident = 0;             ///< For a core, what it has of the memory.
  Bytes swapped = 0;
  Bytes leftOut = 0;  ///< Writable memory of which a core has no contents.
  bool isRunning = false;
  bool isCore = false;

 protected:
  /// From the kernel's auxiliary vector.
  void noteLandmarks(llvm::StringRef vector);
};

llvm::Expected<std::unique_ptr<Memory>> openProcess(int pid);
llvm::Expected<std::unique_ptr<Memory>> openCore(const std::string& path);

}  // namespace corosize
