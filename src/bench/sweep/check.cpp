#include "bench/sweep/check.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <random>

namespace stoker::bench {
namespace {

double widened(auto value) { return static_cast<double>(value); }
double widened(BFloat16 value) { return std::bit_cast<float>(std::uint32_t{value.bits} << 16); }
double widened(Float16 value) {
  // In a float's fields, the bits give the value times 2^-112, subnormal ones too.
  const std::uint32_t bits = value.bits;
  const std::uint32_t special = (bits & 0x7C00) == 0x7C00 ? 0x7F800000 : 0;
  return 0x1p112 * std::bit_cast<float>((bits & 0x8000) << 16 | (bits & 0x7FFF) << 13 | special);
}

template <class T>
double decoded(const std::byte* bytes, std::size_t index) {
  T value;
  std::memcpy(&value, bytes + index * sizeof(T), sizeof(T));
  return widened(value);
}

// In the order of DType.
constexpr std::array decoders{
    decoded<std::uint8_t>,  decoded<std::int8_t>,  decoded<std::int16_t>,  decoded<std::int32_t>,
    decoded<std::int64_t>,  decoded<std::uint8_t>, decoded<std::uint16_t>, decoded<std::uint32_t>,
    decoded<std::uint64_t>, decoded<Float16>,      decoded<BFloat16>,      decoded<float>,
    decoded<double>};

// What an array of the type holds for an exact value: floats round, and integers wrap.
double as_stored(double value, DType dtype) {
  if (is_float(dtype)) return ops::round_to(value, dtype);
  if (dtype == DType::boolean) return value != 0 ? 1 : 0;
  if (size_of(dtype) == 8) return value;
  const double range = std::ldexp(1, 8 * static_cast<int>(size_of(dtype)));
  return value - range * std::floor(value / range + (is_signed_integer(dtype) ? 0.5 : 0));
}

double error_of(double value, Expected expected, DType dtype) {
  if (std::isnan(value) && std::isnan(expected.value)) return 0;
  if (!is_float(dtype) || std::isinf(value)) expected.value = as_stored(expected.value, dtype);
  if (value == expected.value) return 0;
  const double magnitude = std::abs(expected.value);
  const double excess = std::abs(value - expected.value) - last_place_if_half(magnitude, dtype);
  // Below its least normal number, a float has fewer digits.
  const double least = !is_float(dtype) ? 1 : dtype == DType::float64 ? 0x1p-1022 : 0x1p-126;
  return excess < 0 ? 0 : excess / std::max(expected.scale > 0 ? expected.scale : magnitude, least);
}

}  // namespace

HostArray::HostArray(const Array& array)
    : dtype_(array.dtype()),
      shape_(array.shape()),
      size_(array.size()),
      bytes_(size_ * size_of(dtype_)),
      decode_(decoders.at(static_cast<std::size_t>(dtype_))) {
  array.copy_bytes_to(bytes_);
}

double last_place_if_half(double magnitude, DType dtype) {
  if (dtype == DType::float16) return std::max(magnitude * 0x1p-10, 0x1p-24);
  return dtype == DType::bfloat16 ? magnitude * 0x1p-7 : 0;
}

std::vector<std::size_t> sample_indices(std::size_t size, std::size_t most) {
  // Runs of neighbours cover every lane of a vector, and share a row's sums.
  const std::size_t runs = std::max<std::size_t>(2, static_cast<std::size_t>(std::sqrt(most)));
  const std::size_t length = std::max<std::size_t>(1, most / runs);
  if (size <= std::max(most, runs)) {
    std::vector<std::size_t> all(size);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  std::minstd_rand random(static_cast<unsigned>(size));
  const std::size_t gap = size / runs;
  std::vector<std::size_t> indices;
  for (std::size_t run = 0; run < runs; ++run) {
    const std::size_t inner = run == 0 ? 0 : run * gap + random() % (gap - length + 1);
    const std::size_t start = run + 1 == runs ? size - length : inner;
    for (std::size_t i = 0; i < length; ++i) indices.push_back(start + i);
  }
  return indices;
}

Check check_elements(const HostArray& result, double tolerance,
                     const std::function<Expected(std::size_t index)>& exact, std::size_t most) {
  Check check{.tolerance = tolerance,
              .method = fmt::format("{} against the host", extent_checked(result.size(), most))};
  bool nan_is_right = false;
  for (const std::size_t index : sample_indices(result.size(), most)) {
    const Expected expected = exact(index);
    nan_is_right = nan_is_right || std::isnan(expected.value);
    check.error = worse_of(check.error, error_of(result[index], expected, result.dtype()));
  }
  if (result.size() > most && is_float(result.dtype()) && !nan_is_right) {
    check.method += ", and all for NaN";
    for (std::size_t index = 0; index < result.size(); ++index) {
      if (std::isnan(result[index])) check.error = NAN;
    }
  }
  return check;
}

}  // namespace stoker::bench
