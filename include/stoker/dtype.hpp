#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

namespace stoker {

#pragma GCC visibility push(default)

enum class DType : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
};

/// The bits of a 16-bit float, for storage and for kernel arguments.
struct Float16 {
  std::uint16_t bits;
};
struct BFloat16 {
  std::uint16_t bits;
};

constexpr bool is_float(DType type) { return type >= DType::float16; }
constexpr bool is_signed_integer(DType type) { return type >= DType::int8 && type <= DType::int64; }
constexpr bool is_integer(DType type) { return type >= DType::int8 && type <= DType::uint64; }

/// The integer type of 1, 2, 4 or 8 bytes.
constexpr DType integer_dtype(std::size_t size, bool is_signed) {
  const DType first = is_signed ? DType::int8 : DType::uint8;
  return static_cast<DType>(static_cast<int>(first) + std::countr_zero(size));
}

/// Bytes per element.
constexpr std::size_t size_of(DType type) {
  constexpr std::array<std::uint8_t, 13> sizes{1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8};
  return sizes.at(static_cast<std::size_t>(type));
}

/// NumPy's name: "bool", "int32", "float64"; also "bfloat16".
std::string_view name_of(DType type);

/// The inverse of name_of. Throws for any other name.
DType parse_dtype(std::string_view name);

/// NumPy's promotion: the smallest type that holds both. bfloat16 with float16 gives float32.
DType promote_types(DType a, DType b);

/// The DType of a C++ type, if it has one.
template <class T>
constexpr std::optional<DType> find_dtype() {
  using U = std::remove_cv_t<T>;
  if constexpr (std::is_same_v<U, bool>) {
    return DType::boolean;
  } else if constexpr (std::is_integral_v<U>) {
    if (sizeof(U) > sizeof(std::int64_t)) return std::nullopt;
    return integer_dtype(sizeof(U), std::is_signed_v<U>);
  } else if constexpr (std::is_same_v<U, Float16>) {
    return DType::float16;
  } else if constexpr (std::is_same_v<U, BFloat16>) {
    return DType::bfloat16;
  } else if constexpr (std::is_same_v<U, float>) {
    return DType::float32;
  } else if constexpr (std::is_same_v<U, double>) {
    return DType::float64;
  } else {
    return std::nullopt;
  }
}

template <class T>
concept Element = find_dtype<T>().has_value();

template <Element T>
inline constexpr DType dtype_of = *find_dtype<T>();

}  // namespace stoker

#pragma GCC visibility pop
