#pragma once

// The numbers that `stoker tune` may change. An operation reads one with tuned(device, "name").
//
// Every candidate must give right results for all types and shapes on all devices, since a file can
// choose any of them. So the operation clamps what it reads to the device's limits.

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "stoker/device.hpp"

namespace stoker::ops {

struct TunableParameter {
  std::string_view name;
  std::size_t usual;
  /// Zeros fill the end. With none it is a speed, which is measured: a percentage, or 0 for
  /// "never".
  std::array<std::size_t, 5> listed{};

  constexpr std::span<const std::size_t> candidates() const {
    return {listed.begin(), std::ranges::find(listed, 0U)};
  }
  constexpr bool allows(std::size_t value) const {
    return candidates().empty() ? value <= 100 : std::ranges::count(candidates(), value) != 0;
  }
};

/// docs/tuning.md gives their meanings, and src/bench/tune/studies.cpp the work that judges them.
inline constexpr auto tunable_parameters = std::to_array<TunableParameter>({
    // For GPUs. The speeds are an H100's.
    {"elementwise.group", 256, {64, 128, 256, 512, 1024}},
    {"reduce.group", 256, {64, 128, 256}},
    {"softmax.group", 128, {64, 128, 256}},
    {"softmax.held_bytes", 128, {64, 128, 256}},
    {"transpose.group", 256, {64, 128, 256}},
    {"transpose.turns", 16, {4, 8, 16, 32}},
    {"matmul.speed.128_16x8_8", 100},
    {"matmul.speed.128_16x8_16", 0},
    {"matmul.speed.128_8x8_8", 90},
    {"matmul.speed.128_8x8_16", 0},
    {"matmul.speed.64_8x8_8", 0},
    {"matmul.speed.64_8x4_16", 80},
    {"matmul.speed.64_4x4_16", 0},
    {"matmul.speed.32_4x4_16", 57},
    // For CPUs.
    {"elementwise.share", 16384, {4096, 16384, 65536, 262144}},
    {"elementwise.stream_percent", 75, {25, 50, 75, 100, 200}},
    {"transpose.tile_x", 64, {32, 64, 128, 256}},
    {"transpose.tile_y", 1024, {64, 256, 1024}},
    {"matmul.tile_sums", 12, {8, 12, 16, 24, 28}},  // Twice that with 32 vector registers.
    {"matmul.tile_vectors", 2, {2, 3, 4}},
    {"matmul.depth", 512, {128, 256, 512, 1024}},
});

/// The table's size if no row has the name.
constexpr std::size_t parameter_index(std::string_view name) {
  return std::ranges::find(tunable_parameters, name, &TunableParameter::name) -
         tunable_parameters.begin();
}

/// A row of the table, found while compiling. A name that is not there does not compile.
struct ParameterId {
  consteval ParameterId(const char* name)  // NOLINT(google-explicit-constructor)
      : index(&tunable_parameters.at(parameter_index(name)) - tunable_parameters.data()) {}

  std::size_t index;
};

/// A value for each row of the table.
using ParameterValues = std::array<std::size_t, tunable_parameters.size()>;

ParameterValues usual_values(const Device& device);

/// The stored values over the usual ones. They are read once and then never change, so an operation
/// may read one twice, and may keep what it made from one, as a Prepared does.
const ParameterValues& values_in_use(const Device& device);

inline std::size_t tuned(const Device& device, ParameterId parameter) {
  return values_in_use(device)[parameter.index];
}

/// While it lasts, this thread's operations use other values. Those of other threads do not.
class TrialValues {
 public:
  /// It refers to the values, which must outlive it.
  explicit TrialValues(const ParameterValues& values);
  TrialValues(const TrialValues&) = delete;
  TrialValues& operator=(const TrialValues&) = delete;
  ~TrialValues();

  /// For a cache whose key leaves the parameters out, and which must then be passed by.
  static bool are_in_use();

 private:
  const ParameterValues* outer_;
};

}  // namespace stoker::ops
