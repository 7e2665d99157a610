// What a baseline remembers of each unit, so that a check can leave out those that it knows to be good.
#pragma once

#include <map>
#include <set>

#include "model/report.h"

namespace corosize {

/// All but `also` are hashes, or lists of them. A source that is built several times has one record.
struct UnitRecord {
  std::string inputs;             ///< Its commands, and the contents of the files that it reads.
  std::vector<std::string> also;  ///< Those of the files that a scan of its directives misses.
  // Only a unit that was parsed has these:
  std::string summary;  ///< All of its report that a verdict can depend on.
  std::string gives;    ///< The functions that other units' chains can pass through, each with what it costs here.
  std::string needs;    ///< The functions that it calls.
  std::string seal;     ///< The settings, its entries and the summaries with which it has passed.
};
using UnitRecords = std::map<std::string, UnitRecord>;  ///< By the unit's name.

/// Sets `summary`, `gives` and `needs` from the reports of a unit's commands.
void summarize(std::vector<Report> reports, UnitRecord& record);

/// Which units can add to which others' chains? It refers to the records, which must outlive it.
class UnitGraph {
 public:
  explicit UnitGraph(const UnitRecords& records);

  /// The unit, and all that its chains can reach, in the order of their names.
  std::vector<const UnitRecords::value_type*> reachedFrom(const std::string& unit) const;

 private:
  std::vector<const UnitRecords::value_type*> units_;
  std::vector<std::set<std::size_t>> callees_;
};

}  // namespace corosize
