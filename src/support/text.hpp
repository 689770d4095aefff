#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "stoker/units.hpp"

namespace stoker {

std::string to_lower(std::string_view text);

std::string_view trim(std::string_view text);

/// Whether `item` is one of the parts of `list` between separators.
inline bool has_item(std::string_view list, std::string_view item, char separator = ' ') {
  return (separator + std::string(list) + separator)
             .find(separator + std::string(item) + separator) != std::string::npos;
}

/// The text in quotes, as JSON has it. A byte that is not UTF-8 becomes U+FFFD.
std::string json_string(std::string_view text);

/// The items of a range, each turned into text by `describe`, with `separator` between them.
template <class Range, class Describe = std::identity>
std::string join(const Range& items, std::string_view separator, Describe describe = {}) {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text += before;
    text += std::invoke(describe, item);
    before = separator;
  }
  return text;
}

}  // namespace stoker
