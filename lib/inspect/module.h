// A program or shared library as one target has loaded it, and the coroutines in it.
#pragma once

#include <llvm/Object/ELFObjectFile.h>

#include "binary/built.h"
#include "binary/frame_types.h"
#include "binary/symbols.h"
#include "inspect/memory.h"
#include "inspect/variables.h"

namespace corosize {

struct ByteRange {
  Bytes offset = 0;
  Bytes size = 0;  ///< 0 if it is not known.

  bool contains(Bytes at) const { return at - offset < size; }
};

/// What is needed to read the frames of one coroutine.
struct Shape {
  Coroutine coroutine;  ///< Its size is 0 if nothing gives that.
  bool isGcc = false;
  ByteRange promise;
  ByteRange index;
  std::map<unsigned, Location> places;  ///< By index.

  /// Line 0 is unknown.
  Location placeOf(unsigned number) const { return places.contains(number) ? places.at(number) : Location(); }
};

class Module {
 public:
  struct Symbol {
    llvm::StringRef name;
    Address address = 0;  ///< As it is loaded.
    Bytes size = 0;
  };

  /// `first` maps the start of the file. Null if that is not a program or a library. Fails if it is another build.
  static llvm::Expected<std::unique_ptr<Module>> open(const std::string& path, const Mapping& first, Memory& memory,
                                                      const BuiltContext& context);

  static bool isMapped(const std::string& path, const Mapping& first, Memory& memory);

  bool isStripped() const { return symbols().symbols().empty(); }
  void forEachSymbol(llvm::function_ref<void(const Symbol&)> visit) const;

  Bytes threadLocalBytes() const;

  /// Whether the address is in its constants, among which Clang keeps each coroutine's two code pointers.
  bool isConstant(Address address) const { return constants_.contains(address); }

  /// `own` is in code that no other coroutine shares, if there is such.
  Shape describe(const Symbol& resume, Address own);

  /// For a coroutine that has been described.
  FrameVariables variablesOf(const Symbol& resume, const Shape& shape, const Coroutine* analysed) {
    return findVariables(*debug_, resume.address - bias_, shape, analysed);
  }
  TypeIndex& types() { return index_; }

  /// Those of GCC's that have a start and no symbol for the rest. None before the first describe().
  std::vector<std::string> withoutActor() const;

 private:
  using File = llvm::object::OwningBinary<llvm::object::ObjectFile>;

  Module(File file, File debug, Address bias, const BuiltContext& context);
  const llvm::object::ELFObjectFileBase& symbols() const;
  const FrameType* typeOf(llvm::StringRef symbol, Address address);

  File file_;
  File debugFile_;
  Address bias_;
  const BuiltContext& context_;
  ByteRange constants_;
  std::unique_ptr<llvm::DWARFContext> debug_;  ///< These two are read once a frame is found.
  std::multimap<std::string, FrameType, std::less<>> types_;
  TypeIndex index_{symbols()};
};

}  // namespace corosize
