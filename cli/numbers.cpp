#include "numbers.hpp"

#include <charconv>
#include <cmath>

#include "shared.hpp"

namespace stoker::cli {
namespace {

template <class T, class... Format>
std::errc parse_whole_text(std::string_view text, T& value, Format... format) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, format...);
  return end == text.end() ? error : std::errc::invalid_argument;
}

std::optional<Scalar> parse_integer(std::string_view digits, bool negative) {
  const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
  std::uint64_t size = 0;
  if (parse_whole_text(digits.substr(is_hex ? 2 : 0), size, is_hex ? 16 : 10) != std::errc{}) {
    return std::nullopt;
  }
  constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;
  if (!negative && size >= sign_bit) return size;
  if (size > sign_bit) return std::nullopt;
  return static_cast<std::int64_t>(negative ? -size : size);
}

}  // namespace

std::optional<Scalar> parse_number(std::string_view text) {
  if (text == "true" || text == "True") return true;
  if (text == "false" || text == "False") return false;
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative || text.starts_with('+') ? 1 : 0);
  if (digits.starts_with('-')) return std::nullopt;
  if (const auto integer = parse_integer(digits, negative)) return integer;
  double value = 0;
  const std::errc error = parse_whole_text(digits, value);
  if (error == std::errc::result_out_of_range) refuse("{} is beyond the range of float64", text);
  if (error != std::errc{}) return std::nullopt;
  return negative ? -value : value;
}

double parse_in_range(std::string_view text, double least, double most, bool whole) {
  const Scalar::Value number = parse_number(text).value_or(NAN).value();
  const double value = std::visit([](auto any) { return static_cast<double>(any); }, number);
  const bool fits = value >= least && value <= most && (!whole || value == std::trunc(value));
  if (fits && !std::holds_alternative<bool>(number)) return value;
  refuse("'{}' is not a {}number from {:.0f} to {:.0f}", text, whole ? "whole " : "", least, most);
}

std::optional<std::vector<std::size_t>> parse_sizes(std::string_view text) {
  std::vector<std::size_t> sizes;
  while (!text.empty()) {
    const std::string_view digits = text.substr(0, text.find_first_of(",x"));
    if (parse_whole_text(digits, sizes.emplace_back()) != std::errc{}) return std::nullopt;
    if (text.size() == digits.size() + 1) return std::nullopt;
    text.remove_prefix(std::min(digits.size() + 1, text.size()));
  }
  return sizes;
}

}  // namespace stoker::cli
