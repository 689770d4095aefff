#include "ops/parameters.hpp"

#include <mutex>
#include <unordered_map>
#include <utility>

#include "ops/memo.hpp"
#include "ops/tuning_file.hpp"
#include "support/process.hpp"

namespace stoker::ops {
namespace {

thread_local const ParameterValues* trial_values = nullptr;

/// AVX-512 and NEON have 32, and AVX2 and SSE have 16.
bool has_32_vector_registers([[maybe_unused]] const Device& device) {
#ifdef __aarch64__
  return true;
#else
  return device.properties().vector_width >= 16;
#endif
}

/// Threads that come together all get what the first one read, even if the file changes meanwhile.
class FirstReadings {
 public:
  const ParameterValues& of(const Device& device) {
    return known_.get(device, [&] {
      const ParameterValues values = stored_values(device);
      const std::lock_guard lock(mutex_);
      return first_.try_emplace(device, values).first->second;
    });
  }

 private:
  Memo<Device, ParameterValues> known_;
  std::mutex mutex_;
  std::unordered_map<Device, ParameterValues> first_;
};

}  // namespace

ParameterValues usual_values(const Device& device) {
  ParameterValues values{};
  std::ranges::transform(tunable_parameters, values.begin(), &TunableParameter::usual);
  if (has_32_vector_registers(device)) values[ParameterId("matmul.tile_sums").index] *= 2;
  return values;
}

const ParameterValues& values_in_use(const Device& device) {
  return trial_values != nullptr ? *trial_values : immortal<FirstReadings>().of(device);
}

TrialValues::TrialValues(const ParameterValues& values)
    : outer_(std::exchange(trial_values, &values)) {}

TrialValues::~TrialValues() { trial_values = outer_; }

bool TrialValues::are_in_use() { return trial_values != nullptr; }

}  // namespace stoker::ops
