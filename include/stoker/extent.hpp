#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>

namespace stoker {

#pragma GCC visibility push(default)

/// A size in one to three dimensions, such as `{n}` or `{columns, rows}`. `{}` means "not given".
class Extent {
 public:
  constexpr Extent() = default;

  template <std::integral X, std::integral Y = int, std::integral Z = int>
  constexpr Extent(X x, Y y = 1, Z z = 1)
      : sizes_{static_cast<std::size_t>(x), static_cast<std::size_t>(y),
               static_cast<std::size_t>(z)},
        given_(true) {}

  constexpr explicit operator bool() const { return given_; }
  constexpr bool operator==(const Extent&) const = default;

  /// Axis 0 is x. An axis that was not given has size 1.
  constexpr std::size_t operator[](std::size_t axis) const { return sizes_[axis]; }

  /// The product of the sizes, or SIZE_MAX where that overflows.
  constexpr std::size_t volume() const {
    const auto times = [](std::size_t a, std::size_t b) {
      return __builtin_mul_overflow(a, b, &a) ? SIZE_MAX : a;
    };
    return times(times(sizes_[0], sizes_[1]), sizes_[2]);
  }

  /// The number of axes, leaving out trailing ones of size 1.
  constexpr std::size_t rank() const {
    if (sizes_[2] != 1) return 3;
    return sizes_[1] != 1 ? 2 : 1;
  }

 private:
  std::array<std::size_t, 3> sizes_{1, 1, 1};
  bool given_ = false;
};

/// "256" or "16 x 16".
std::string to_string(const Extent& extent);

}  // namespace stoker

#pragma GCC visibility pop
