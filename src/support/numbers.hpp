#pragma once

#include <cstddef>
#include <cstdint>

namespace stoker {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;
inline constexpr std::size_t gib = 1024 * mib;

constexpr std::size_t divide_up(std::size_t value, std::size_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return divide_up(value, step) * step;
}

/// Whether [offset, offset + size) lies within [0, total), with no overflow.
constexpr bool fits_within(std::size_t offset, std::size_t size, std::size_t total) {
  return offset <= total && size <= total - offset;
}

inline std::uintptr_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

}  // namespace stoker
