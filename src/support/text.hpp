#pragma once

#include <charconv>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "stoker/units.hpp"

namespace stoker {

std::string to_lower(std::string_view text);

std::string_view trim(std::string_view text);

/// Whether `item` is one of the parts of `list` between separators.
bool has_item(std::string_view list, std::string_view item, char separator = ' ');

/// These remove the part if it is there, and tell whether it was.
bool take_prefix(std::string_view& text, std::string_view prefix);
bool take_suffix(std::string_view& text, std::string_view suffix);

/// The number that all of the text spells, in any locale. Nothing if there is more, or if it does
/// not fit.
template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

/// The items of a range, each turned into text or an integer by `describe`, with `separator`
/// between them.
template <class Range, class Describe = std::identity>
std::string join(const Range& items, std::string_view separator, Describe describe = {}) {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text += before;
    const auto& part = std::invoke(describe, item);
    if constexpr (std::is_integral_v<std::remove_cvref_t<decltype(part)>>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
    before = separator;
  }
  return text;
}

}  // namespace stoker
