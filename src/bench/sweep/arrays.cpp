#include "bench/sweep/arrays.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "stoker/making.hpp"
#include "stoker/ops.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace stoker::bench {
namespace {

// The number after `key` at the start of a line, or in a file of one number if `key` is empty.
double number_in(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    char* end = nullptr;
    const auto number = static_cast<double>(std::strtoull(line.c_str() + key.size(), &end, 10));
    return end == line.c_str() + key.size() ? INFINITY : number;
  }
  return INFINITY;
}

// Linux grants more than it has and kills the process that uses it, so failure cannot be awaited.
double room_on_host() {
  return 0.8 * std::min({1024 * number_in("/proc/meminfo", "MemAvailable:"),
                         number_in("/sys/fs/cgroup/memory.max", ""),
                         number_in("/sys/fs/cgroup/memory/memory.limit_in_bytes", "")});
}

std::string size_text(double bytes) {
  return bytes < 0x1p60 ? format_bytes(static_cast<std::size_t>(bytes))
                        : fmt::format("{:.1e} B", bytes);
}

Array random_array(const Device& device, const ArraySpec& spec, std::uint64_t seed) {
  const double span = spec.high - spec.low;
  if (spec.step > 0 || !is_float(spec.dtype)) {
    const double step = spec.step > 0 ? spec.step : 1;
    const Expr whole = floor(Expr::input(0) * (span / step)) * step + spec.low;
    return Fused(astype(whole, spec.dtype))(uniform(device, spec.shape, seed));
  }
  Array values = uniform(device, spec.shape, seed, spec.dtype);
  if (spec.low != 0 || span != 1)
    Fused(Expr::input(0) * span + spec.low).apply({values}, {.out = values});
  return values;
}

}  // namespace

std::string shape_text(const Shape& shape) { return join(shape, "x"); }

double count_of(const Shape& shape) {
  double count = 1;
  for (const std::size_t size : shape) count *= static_cast<double>(size);
  return count;
}

double bytes_of(const ArraySpec& spec) {
  return count_of(spec.shape) * static_cast<double>(size_of(spec.dtype));
}

double bytes_of(const Problem& problem) {
  double bytes = bytes_of(problem.output);
  for (const ArraySpec& input : problem.inputs) bytes += bytes_of(input);
  return bytes;
}

double room_on(const Device& device) {
  const PoolStatistics pool = device.pool().statistics();
  const std::size_t cap = device.pool().cap();
  return static_cast<double>(
      std::min(device.free_memory() + pool.cached_bytes, cap - std::min(cap, pool.used_bytes)));
}

std::string why_too_large(const Device& device, const Problem& problem) {
  const DeviceProperties& properties = device.properties();
  const double bytes = bytes_of(problem);
  if (const double room = room_on(device); bytes > room)
    return fmt::format("it needs {}, and the device has {} free", size_text(bytes),
                       size_text(room));
  double largest = bytes_of(problem.output);
  for (const ArraySpec& input : problem.inputs) largest = std::max(largest, bytes_of(input));
  if (largest > static_cast<double>(properties.max_allocation)) {
    return fmt::format("an array takes {}, and the device allocates at most {}", size_text(largest),
                       format_bytes(properties.max_allocation));
  }
  const double on_host = properties.unified_memory ? 2 * bytes : bytes;
  // There, what smaller sizes left in the pool is the host's memory too.
  if (properties.unified_memory) device.pool().trim();
  if (const double room = room_on_host(); on_host > room) {
    return fmt::format("its round trip needs {} of the host's memory, which has {} to spare",
                       size_text(on_host), size_text(room));
  }
  return "";
}

std::vector<Array> make_inputs(const Device& device, const Problem& problem) {
  std::vector<Array> inputs;
  inputs.reserve(problem.inputs.size());
  for (const ArraySpec& spec : problem.inputs)
    inputs.push_back(random_array(device, spec, inputs.size() + 1));
  return inputs;
}

}  // namespace stoker::bench
