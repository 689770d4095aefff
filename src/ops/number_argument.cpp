#include "stoker/number_argument.hpp"

#include <cmath>
#include <utility>

#include "ops/types.hpp"
#include "support/error.hpp"

namespace stoker {
namespace {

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
  const bool fits =
      dtype == DType::boolean ? value == 0 || value == 1 : ops::side_of_range(value, dtype) == 0;
  if (!fits) return std::nullopt;
  static_assert(std::endian::native == std::endian::little);
  return Argument::from_bytes(std::as_bytes(std::span{&value, 1}).first(size_of(dtype)), dtype);
}

std::optional<Argument> fit_number(const Scalar& number, DType dtype) {
  const Scalar::Value& value = number.value();
  const double real = ops::to_double(number);
  if (is_float(dtype)) return fit_float(real, dtype);
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return fit_integer(*whole, dtype);
  if (const auto* large = std::get_if<std::uint64_t>(&value)) return fit_integer(*large, dtype);
  // 1e6 is an integer too, as long as a double is sure to hold it exactly.
  if (real != std::trunc(real) || std::abs(real) >= 0x1p53) return std::nullopt;
  return fit_integer(static_cast<std::int64_t>(real), dtype);
}

std::string text_of_number(const Scalar& number) {
  return std::visit([](auto value) { return fmt::format("{}", value); }, number.value());
}

// How a number is written says nothing of the parameter: people give 1 for a float, and 1e6 for a
// count.
DType type_for_word(const Parameter& parameter, const Scalar& number) {
  if (!parameter.dtype && parameter.size > 1) {
    bad_input(
        "{0} could be an integer or a float, as the binary keeps only its parameter's size, {1} "
        "bits; give the type, as in int{1}:{0} or float{1}:{0} in the command, or "
        "numpy.float{1}({0}) in Python",
        text_of_number(number), 8 * parameter.size);
  }
  return integer_dtype(parameter.size, ops::to_double(number) < 0);
}

}  // namespace

Argument number_argument(const Scalar& number, const Parameter& parameter) {
  if (parameter.kind != ParameterKind::scalar && parameter.kind != ParameterKind::word) {
    return std::visit([](auto value) { return Argument(value); }, number.value());
  }
  const DType dtype =
      parameter.kind == ParameterKind::word ? type_for_word(parameter, number) : *parameter.dtype;
  std::optional<Argument> argument = fit_number(number, dtype);
  if (!argument) {
    bad_input("{} does not fit '{}{}{}', which is {}", text_of_number(number), parameter.type,
              parameter.name.empty() ? "" : " ", parameter.name, name_of(dtype));
  }
  return *std::move(argument);
}

}  // namespace stoker
