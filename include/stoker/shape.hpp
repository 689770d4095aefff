#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <ranges>
#include <string>

namespace stoker {

#pragma GCC visibility push(default)

inline constexpr std::size_t max_rank = 8;

namespace detail {
[[noreturn]] void fail_too_many_axes();
}  // namespace detail

/// One number for each axis of an array, such as `{rows, columns}`. `{}` has no axes.
template <class T>
class PerAxis {
 public:
  PerAxis() = default;

  template <std::integral... Values>
    requires(sizeof...(Values) <= max_rank)
  PerAxis(Values... values) : values_{static_cast<T>(values)...}, size_(sizeof...(Values)) {}

  /// Throws for more than max_rank values, as push_back does.
  template <std::ranges::input_range Range>
    requires std::integral<std::ranges::range_value_t<Range>>
  PerAxis(const Range& values) {
    for (const auto value : values) push_back(static_cast<T>(value));
  }

  bool operator==(const PerAxis& other) const { return std::ranges::equal(*this, other); }

  /// The number of axes.
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  T& operator[](std::size_t axis) { return values_[axis]; }
  T operator[](std::size_t axis) const { return values_[axis]; }
  T* begin() { return values_.data(); }
  T* end() { return values_.data() + size_; }
  const T* begin() const { return values_.data(); }
  const T* end() const { return values_.data() + size_; }

  void push_back(T value) {
    if (size_ == max_rank) detail::fail_too_many_axes();
    values_[size_++] = value;
  }

 private:
  std::array<T, max_rank> values_{};
  std::size_t size_ = 0;
};

using Shape = PerAxis<std::size_t>;
/// Elements from one index to the next. They may be negative or zero.
using Strides = PerAxis<std::ptrdiff_t>;
/// Axis numbers. Negative ones count from the last axis.
using Axes = PerAxis<int>;

/// As NumPy writes it: "(3, 4)", "(5,)" or "()".
// Under GCC, the pragma does not reach a template that is compiled into the library.
template <class T>
[[gnu::visibility("default")]] std::string to_string(const PerAxis<T>& values);

}  // namespace stoker

#pragma GCC visibility pop
