#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "stoker/stoker.hpp"
#include "support/testing.hpp"

/// The spacing of a float type at 1.
double epsilon_of(sk::DType dtype);

/// Values in C order, rounded to float32 or float64.
sk::Array array_of(const sk::Device& device, const std::vector<double>& values,
                   const sk::Shape& shape, sk::DType dtype = sk::DType::float32);

/// Normal values. Each call in a test gives others, and a test gets the same ones on every run.
sk::Array random_array(const sk::Device& device, const sk::Shape& shape,
                       sk::DType dtype = sk::DType::float32);

/// The elements of a float array in C order. The host follows the strides, so no kernel is trusted.
std::vector<double> values_of(const sk::Array& array);

/// Succeeds if each element is within `allowed(index)` of the expected one. NaN matches only NaN.
testing::AssertionResult is_close(const sk::Array& array, const std::vector<double>& expected,
                                  const std::function<double(std::size_t)>& allowed);

testing::AssertionResult holds(const sk::Array& array, const std::vector<double>& expected);

/// An output that shows stray writes: a view, filled with NaN, of a larger array.
class FencedOutput {
 public:
  /// `margin` elements lie before and after the view on each axis.
  FencedOutput(const sk::Device& device, const sk::Shape& shape, std::ptrdiff_t margin,
               sk::DType dtype = sk::DType::float32);

  const sk::Array& view() const { return view_; }
  /// Whether all that was written lies within the view.
  testing::AssertionResult is_intact() const;

 private:
  sk::Array whole_;
  sk::Array view_;
};
