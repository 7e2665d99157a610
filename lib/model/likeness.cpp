#include "model/likeness.h"

#include <map>
#include <set>

#include "support/error.h"
#include "support/files.h"

namespace corosize {
namespace {

class Likeness {
 public:
  explicit Likeness(const Report& report) {
    for (const Coroutine& c : report.coroutines) add(c, c.ourSymbol(), c.size);
    for (const Forwarder& f : report.forwarders) add(f, f.symbol, 0);
    for (std::size_t count = 0; refine(count);) {
    }
  }

  std::vector<unsigned> numbers;

 private:
  struct Copy {
    std::size_t index;
    const Calls* calls;
    llvm::StringRef unit;
  };

  template <class Function>
  void add(const Function& function, const std::string& symbol, Bytes size) {
    numbers.push_back(0);
    // A source that is built twice can give one symbol two bodies too.
    if (!(function.internal || isSourceFile(function.location.file)) || function.units.empty()) return;
    std::string shape = text("{0} {1}", symbol, size);
    for (const Call& call : function.calls.sites)
      shape += text(" {0},{1},{2},{3}", call.callee, static_cast<int>(call.kind), call.arm, call.many);
    for (const Moment& moment : function.calls.moments)
      shape += text(" {0}/{1}", llvm::make_range(moment.running.begin(), moment.running.end()),
                    llvm::make_range(moment.idle.begin(), moment.idle.end()));
    numbers.back() = shapes_.try_emplace(shape, shapes_.size() + 1).first->second;
    copies_.push_back({numbers.size() - 1, &function.calls, function.units.front()});
    for (const std::string& unit : function.units) inUnit_[{symbol, unit}].push_back(numbers.size() - 1);
  }

  /// Tells apart those whose callees differ. Returns whether there are more kinds than `count`, which it updates.
  bool refine(std::size_t& count) {
    std::map<std::pair<unsigned, std::set<unsigned>>, unsigned> kinds;
    std::vector<unsigned> next(numbers.size());
    for (const Copy& copy : copies_) {
      std::set<unsigned> callees;
      const auto add = [&](const std::string& symbol) {
        if (const auto found = inUnit_.find({symbol, copy.unit}); found != inUnit_.end())
          for (const std::size_t callee : found->second) callees.insert(numbers[callee]);
      };
      for (const Call& call : copy.calls->sites) {
        add(call.callee);
        for (const std::string& candidate : call.candidates) add(candidate);
        for (const Binding& binding : call.bindings) add(binding.function);
      }
      next[copy.index] = kinds.try_emplace({numbers[copy.index], std::move(callees)}, kinds.size() + 1).first->second;
    }
    numbers = std::move(next);
    return std::exchange(count, kinds.size()) < kinds.size();
  }

  std::map<std::string, unsigned> shapes_;
  std::vector<Copy> copies_;
  std::map<std::pair<llvm::StringRef, llvm::StringRef>, std::vector<std::size_t>> inUnit_;
};

}  // namespace

std::vector<unsigned> likenessOf(const Report& report) { return Likeness(report).numbers; }

}  // namespace corosize
