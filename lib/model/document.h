// Reads the members of a parsed document, for formats that are small enough to read by hand.
#pragma once

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "model/json.h"
#include "support/error.h"

namespace corosize {

/// Throws std::runtime_error unless `object` has `key`, with a value of this type.
inline const Json& memberOf(const Json& object, const std::string& key, Json::value_t type) {
  const auto found = object.find(key);
  if (found == object.end()) throw std::runtime_error(text("\"{0}\" is missing", key));
  if (found->type() != type) throw std::runtime_error(text("\"{0}\" has the wrong type", key));
  return *found;
}

inline std::string stringAt(const Json& object, const std::string& key) {
  return memberOf(object, key, Json::value_t::string);
}

inline Bytes numberAt(const Json& object, const std::string& key) {
  return memberOf(object, key, Json::value_t::number_unsigned);
}

inline std::vector<std::string> stringsAt(const Json& object, const std::string& key) {
  std::vector<std::string> strings;
  for (const Json& element : memberOf(object, key, Json::value_t::array)) {
    if (!element.is_string()) throw std::runtime_error(text("\"{0}\" has the wrong type", key));
    strings.push_back(element);
  }
  return strings;
}

/// Its "file" and "line", if it has them.
inline Location placeIn(const Json& object) {
  if (!object.contains("file")) return {};
  return {stringAt(object, "file"), static_cast<unsigned>(numberAt(object, "line"))};
}

}  // namespace corosize
