// What do the words of a target's memory stand for? A frame starts with the addresses of two parts of its coroutine.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <bitset>
#include <deque>

#include "inspect/inspection.h"
#include "inspect/module.h"
#include "model/identity.h"

namespace corosize {

class Catalog {
 public:
  struct Kind : Shape {
    std::vector<std::string> folded;  ///< Other coroutines that the linker gave the same code.
    Module* module = nullptr;
    Module::Symbol resume;
    const Coroutine* analysed = nullptr;  ///< Its layout in the report, if that is of this build.
    std::optional<FrameVariables> variables;
  };
  struct Match {
    unsigned kind = 0;
    bool isElided = false;
  };
  /// The objects by which our runtime holds a chain of frames.
  enum class Strand { None, Task, Branch };

  Catalog(const BuiltContext& context, const Report& report) : context_(context), report_(report) {}

  /// `binaries` stand in for the program, and then for the libraries of the same builds.
  llvm::Error load(Memory& memory, const Arguments& binaries, Inspection& inspection);

  /// Quick, and false for nearly every word that starts no frame and no strand.
  bool mayStart(std::uint64_t word) const { return word - lowest_ <= span_ && filter_[hashOf(word)]; }
  const std::uint64_t* findStart(const std::uint64_t* first, const std::uint64_t* last) const;

  std::optional<Match> match(Address resume, Address destroy);
  bool isPart(Address address) const { return parts_.contains(address); }
  Strand strandWith(Address table) const { return strands_.lookup(table); }
  /// Whether the program has anything that we look for inside a frame: an elided frame, or a strand.
  bool hasNested() const { return hasNested_; }
  bool isConstant(Address address) const;

  /// The coroutines whose frames pass for another's, since the linker has dropped their symbols with their code.
  std::vector<std::string> foldedAway() const;

  /// What stands in for glibc's malloc, if anything does.
  const std::optional<Replacement>& replacement() const { return replacement_; }
  /// What the thread-local variables of all modules take in each thread.
  Bytes threadLocalBytes() const { return threadLocalBytes_; }

  const FrameVariables& variablesOf(unsigned kind);
  TypeIndex& typesOf(unsigned kind) { return kinds_[kind].module->types(); }

  const std::deque<Kind>& kinds() const { return kinds_; }

 private:
  struct Entry {
    Module* module = nullptr;
    Module::Symbol symbol;
    Part part;
  };

  static std::uint16_t hashOf(std::uint64_t word) { return word >> 3; }
  static const Entry* resumeOf(const Entry& end, llvm::ArrayRef<Entry> entries);
  void add(Module& module, const Memory& memory);
  void completeFromReport(Kind& shape) const;

  const BuiltContext& context_;
  const Report& report_;
  std::vector<std::unique_ptr<Module>> modules_;
  llvm::DenseMap<Address, llvm::SmallVector<Entry, 1>> parts_;
  llvm::DenseMap<Address, Strand> strands_;
  llvm::DenseMap<std::pair<Address, Address>, Match> matches_;
  std::map<Address, unsigned> numbers_;
  std::deque<Kind> kinds_;
  std::optional<Replacement> replacement_;
  Bytes threadLocalBytes_ = 0;
  Address lowest_ = 0;
  Bytes span_ = 0;
  bool hasNested_ = false;
  std::bitset<1 << 16> filter_;
};

}  // namespace corosize
