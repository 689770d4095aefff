#pragma once

#include <optional>

#include "stoker/array.hpp"

namespace stoker::cli {

/// An array between bytes that no kernel should change, and that show it if one does.
class GuardedArray {
 public:
  /// Moves the elements of `plain`, which is contiguous. Arrays with different `number`s have
  /// different guards, so that a copy from one's to another's shows too.
  GuardedArray(Array plain, std::size_t number);
  /// The same for a new array, which is not initialised.
  GuardedArray(const Device& device, const Shape& shape, DType dtype, std::size_t number);

  const Array& array() const { return array_; }

  /// Waits, and gives the index of an element outside the array that was written: the last one past
  /// the end, or else the first before the start.
  std::optional<std::ptrdiff_t> stray_write() const;

 private:
  void allocate(const Device& device, const Shape& shape, DType dtype, std::size_t size);
  std::vector<std::uint8_t> pattern() const;

  std::size_t number_;
  Buffer before_;  // Null where the device's memory has no addresses.
  Array array_;
  Buffer after_;  // Both are null if the array alone fills the largest allocation.
};

}  // namespace stoker::cli
