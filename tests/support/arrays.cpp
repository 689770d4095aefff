#include "support/arrays.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <string_view>

namespace {

template <class T>
std::vector<double> follow_strides(const sk::Array& array) {
  std::vector<T> stored(array.buffer().size() / sizeof(T));
  array.device().queue().read(stored, array.buffer());
  std::vector<double> values(array.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    std::size_t position = array.offset();
    std::size_t rest = index;
    for (std::size_t axis = array.rank(); axis-- > 0; rest /= array.shape()[axis]) {
      position += rest % array.shape()[axis] * static_cast<std::size_t>(array.strides()[axis]);
    }
    values[index] = stored.at(position);
  }
  return values;
}

std::size_t count_of(const sk::Shape& shape) {
  std::size_t count = 1;
  for (const std::size_t size : shape) count *= size;
  return count;
}

std::mt19937& engine_of_this_test() {
  static const testing::TestInfo* test = nullptr;
  static std::mt19937 engine(std::random_device{}());
  if (const auto* current = testing::UnitTest::GetInstance()->current_test_info();
      current != test) {
    test = current;
    engine.seed(std::hash<std::string_view>{}(test->name()));
  }
  return engine;
}

std::ptrdiff_t count_written(const sk::Array& array) {
  return std::ranges::count_if(values_of(array), [](double value) { return !std::isnan(value); });
}

}  // namespace

double epsilon_of(sk::DType dtype) {
  return dtype == sk::DType::float32 ? std::numeric_limits<float>::epsilon()
                                     : std::numeric_limits<double>::epsilon();
}

sk::Array array_of(const sk::Device& device, const std::vector<double>& values,
                   const sk::Shape& shape, sk::DType dtype) {
  if (dtype == sk::DType::float64) return sk::asarray(device, values, shape);
  return sk::asarray(device, std::vector<float>(values.begin(), values.end()), shape);
}

sk::Array random_array(const sk::Device& device, const sk::Shape& shape, sk::DType dtype) {
  std::vector<double> values(count_of(shape));
  std::normal_distribution<double> normal;
  std::mt19937& engine = engine_of_this_test();
  for (double& value : values) value = normal(engine);
  return array_of(device, values, shape, dtype);
}

std::vector<double> values_of(const sk::Array& array) {
  return array.dtype() == sk::DType::float32 ? follow_strides<float>(array)
                                             : follow_strides<double>(array);
}

testing::AssertionResult is_close(const sk::Array& array, const std::vector<double>& expected,
                                  const std::function<double(std::size_t)>& allowed) {
  const std::vector<double> values = values_of(array);
  if (values.size() != expected.size()) {
    return testing::AssertionFailure() << values.size() << " elements, not " << expected.size();
  }
  for (std::size_t index = 0; index < values.size(); ++index) {
    const double value = values[index];
    const double wanted = expected[index];
    if (value == wanted || (std::isnan(value) && std::isnan(wanted))) continue;
    if (std::isfinite(wanted) && std::abs(value - wanted) <= allowed(index)) continue;
    return testing::AssertionFailure()
           << "element " << index << " of " << to_string(array.shape()) << " is " << value
           << ", not within " << allowed(index) << " of " << wanted;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult holds(const sk::Array& array, const std::vector<double>& expected) {
  return is_close(array, expected, [](std::size_t) { return 0.0; });
}

FencedOutput::FencedOutput(const sk::Device& device, const sk::Shape& shape, std::ptrdiff_t margin,
                           sk::DType dtype) {
  sk::Shape padded = shape;
  for (std::size_t& size : padded) size += 2 * margin;
  view_ = whole_ = array_of(device, std::vector<double>(count_of(padded), NAN), padded, dtype);
  for (int axis = 0; axis < static_cast<int>(shape.size()); ++axis)
    view_ = view_.slice(axis, {margin, -margin});
}

testing::AssertionResult FencedOutput::is_intact() const {
  const std::ptrdiff_t strays = count_written(whole_) - count_written(view_);
  if (strays == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << strays << " elements around the output were written";
}
