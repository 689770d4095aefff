#include "ops/types.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace stoker {

DType promote_types(DType a, DType b) {
  // The enum runs through bool, signed, unsigned and float, each from narrow to wide.
  if (a > b) std::swap(a, b);
  if (a == b || a == DType::boolean) return b;
  if (is_float(a)) return std::max(b, DType::float32);
  if (is_float(b)) {
    if (size_of(a) < size_of(b)) return b;
    return size_of(a) == 2 ? DType::float32 : DType::float64;
  }
  if (is_signed_integer(a) == is_signed_integer(b)) return b;
  if (size_of(a) > size_of(b)) return a;
  return b == DType::uint64 ? DType::float64 : integer_dtype(2 * size_of(b), true);
}

namespace ops {
namespace {

/// Each holds those before it, given enough bits.
enum class NumberKind { boolean, natural, integer, real };

NumberKind kind_of(DType type) {
  if (is_float(type)) return NumberKind::real;
  if (is_signed_integer(type)) return NumberKind::integer;
  return type == DType::boolean ? NumberKind::boolean : NumberKind::natural;
}

std::uint64_t greatest_of(DType type) {
  return UINT64_MAX >> (64 - 8 * size_of(type) + (is_signed_integer(type) ? 1 : 0));
}

std::int64_t least_of(DType type) {
  return is_signed_integer(type) ? ~static_cast<std::int64_t>(greatest_of(type)) : 0;
}

/// In two's complement. It must be in the range of int64 or uint64.
std::uint64_t integer_bits(const Scalar& scalar) {
  return std::visit(
      [](auto value) {
        return value > 0 ? static_cast<std::uint64_t>(value)
                         : static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
      },
      scalar.value());
}

}  // namespace

bool is_same_kind_cast(DType from, DType to) { return kind_of(from) <= kind_of(to); }

void check_device_has(std::string_view name, DType type, const Device& device) {
  if (type == DType::float64 && !device.properties().float64) {
    fail(ErrorCode::unsupported, "{}: {} has no float64; use float32, or another device", name,
         device.id());
  }
}

DType default_type(const Scalar& scalar) {
  if (std::holds_alternative<bool>(scalar.value())) return DType::boolean;
  return std::holds_alternative<double>(scalar.value()) ? DType::float64 : DType::int64;
}

DType promote_weak(DType strong, DType weak) {
  const bool holds =
      is_float(strong) || weak == DType::boolean || (is_integer(strong) && is_integer(weak));
  return holds ? strong : weak;
}

double to_double(const Scalar& scalar) {
  return std::visit([](auto value) { return static_cast<double>(value); }, scalar.value());
}

double round_to(double value, DType type) {
  if (type == DType::float32) return static_cast<float>(value);
  if (type == DType::float64 || value == 0 || !std::isfinite(value)) return value;
  const int fraction_bits = type == DType::float16 ? 10 : 7;
  const int greatest_exponent = type == DType::float16 ? 15 : 127;
  const int last_place = std::max(std::ilogb(value), 1 - greatest_exponent) - fraction_bits;
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
  return std::abs(rounded) < std::ldexp(2, greatest_exponent) ? rounded : value * HUGE_VAL;
}

int side_of_range(const Scalar& scalar, DType type) {
  const auto side = [&]<class T>(T value) {
    if constexpr (std::is_same_v<T, bool>) {
      return 0;
    } else if constexpr (std::is_same_v<T, double>) {
      if (std::trunc(value) < static_cast<double>(least_of(type))) return -1;
      return value < std::ldexp(1, std::popcount(greatest_of(type))) ? 0 : 1;
    } else {
      if (std::cmp_less(value, least_of(type))) return -1;
      return std::cmp_greater(value, greatest_of(type)) ? 1 : 0;
    }
  };
  return std::visit(side, scalar.value());
}

Scalar end_of_range(DType type, int side) {
  return side < 0 ? Scalar(least_of(type)) : Scalar(greatest_of(type));
}

Argument scalar_argument(std::string_view name, const Scalar& scalar, DType type) {
  if (type == DType::boolean) return static_cast<std::uint8_t>(to_double(scalar) != 0);
  if (type == DType::float64) return to_double(scalar);
  if (is_float(type)) return static_cast<float>(round_to(to_double(scalar), type));
  if (side_of_range(scalar, type) != 0) {
    bad_input("{}: {} is out of the range of {}, which is {} to {}; use a wider type", name,
              std::visit([](auto value) { return fmt::format("{}", value); }, scalar.value()),
              name_of(type), least_of(type), greatest_of(type));
  }
  static_assert(std::endian::native == std::endian::little);
  const std::uint64_t bits = integer_bits(scalar);
  return Argument::from_bytes(std::as_bytes(std::span{&bits, 1}).first(size_of(type)), type);
}

}  // namespace ops
}  // namespace stoker
