#include "numbers.hpp"

#include <charconv>
#include <cmath>
#include <utility>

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

// The bits of the nearest 16-bit float with this many bits of fraction, unless it is out of range.
std::optional<std::uint16_t> small_float_bits(double value, int fraction_bits) {
  const int sign = std::signbit(value) ? 0x8000 : 0;
  const int infinity = 0x7FFF >> fraction_bits << fraction_bits;
  if (std::isnan(value)) return 0x7FFF;
  if (std::isinf(value)) return sign | infinity;
  if (value == 0) return sign;
  const int least_exponent = 2 - (1 << (14 - fraction_bits));
  const int exponent = std::max(std::ilogb(value), least_exponent);
  // The leading 1 of a normal number carries into the exponent, which starts from 1.
  const double units = std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent));
  const int bits = ((exponent - least_exponent) << fraction_bits) + static_cast<int>(units);
  if (bits == 0 || bits >= infinity) return std::nullopt;
  return sign | bits;
}

std::optional<Argument> fit_float(double value, DType dtype) {
  if (dtype == DType::float64) return Argument(value);
  if (dtype == DType::float32) {
    const auto rounded = static_cast<float>(value);
    if (std::isinf(rounded) != std::isinf(value) || (rounded == 0) != (value == 0))
      return std::nullopt;
    return Argument(rounded);
  }
  const auto bits = small_float_bits(value, dtype == DType::float16 ? 10 : 7);
  if (!bits) return std::nullopt;
  return Argument::from_bytes(std::as_bytes(std::span{&*bits, 1}), dtype);
}

template <class Integer>
std::optional<Argument> fit_integer(Integer value, DType dtype) {
  const std::size_t bits = dtype == DType::boolean ? 1 : 8 * size_of(dtype);
  const std::uint64_t most = UINT64_MAX >> (64 - bits) >> (is_signed_integer(dtype) ? 1 : 0);
  const std::int64_t least = is_signed_integer(dtype) ? ~static_cast<std::int64_t>(most) : 0;
  if (std::cmp_less(value, least) || std::cmp_greater(value, most)) return std::nullopt;
  static_assert(std::endian::native == std::endian::little);
  return Argument::from_bytes(std::as_bytes(std::span{&value, 1}).first(size_of(dtype)), dtype);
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

std::optional<Argument> fit_number(const Scalar& number, DType dtype) {
  const Scalar::Value& value = number.value();
  const double real = std::visit([](auto any) { return static_cast<double>(any); }, value);
  if (is_float(dtype)) return fit_float(real, dtype);
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return fit_integer(*whole, dtype);
  if (const auto* large = std::get_if<std::uint64_t>(&value)) return fit_integer(*large, dtype);
  // 1e6 is an integer too, as long as a double is sure to hold it exactly.
  if (real != std::trunc(real) || std::abs(real) >= 0x1p53) return std::nullopt;
  return fit_integer(static_cast<std::int64_t>(real), dtype);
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
