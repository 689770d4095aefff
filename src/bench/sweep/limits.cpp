#include "bench/sweep/limits.hpp"

#include <algorithm>
#include <bit>

#include "bench/report/rounds.hpp"
#include "bench/sweep/arrays.hpp"
#include "ops/kernels.hpp"
#include "ops/types.hpp"
#include "stoker/linalg.hpp"
#include "stoker/making.hpp"
#include "stoker/ops.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace stoker::bench {
namespace {

constexpr std::string_view copy_limit = "copy";
constexpr std::string_view tensor_limit = "float16 matmul";

DType peak_type(DType dtype) {
  if (is_float(dtype)) return ops::computed_type(dtype);
  return size_of(dtype) == 8 ? DType::uint64 : DType::uint32;
}

std::string peak_name(DType dtype) {
  const DType type = peak_type(dtype);
  return fmt::format("{}{} FMA", is_float(type) ? "float" : "int", 8 * size_of(type));
}

template <class Item>
Item& entry_named(std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found != items.end() ? *found : items.emplace_back(Item{std::string(name)});
}

void raise_limit(Results& results, std::string_view name, const char* unit, double work,
                 double seconds) {
  if (!(seconds > 0)) return;
  Limit& limit = entry_named(results.limits, name);
  limit.rate = std::max(limit.rate, work / seconds / 1e9);
  limit.unit = unit;
}

void add_control(Results& results, std::string_view name, double seconds) {
  entry_named(results.controls, name).rounds_us.push_back(microseconds_of(seconds));
}

}  // namespace

void LimitMeter::want_peak(DType dtype, bool rate_in_flops) {
  if (dtype != DType::float64 || device_.properties().float64) peaks_.insert(peak_type(dtype));
  tensor_cores_ = tensor_cores_ || (rate_in_flops && peak_type(dtype) == DType::float32 &&
                                    device_.backend() == "cuda");
}

void LimitMeter::measure(Timer& timer, Results& results) {
  measure_copy(timer, results);
  for (const DType type : peaks_) measure_peak(timer, results, type);
  if (tensor_cores_) measure_tensor_cores(timer, results);
}

void LimitMeter::measure_copy(Timer& timer, Results& results) const {
  const std::size_t bytes = std::bit_floor(
      std::min({ops::is_cpu(device_) ? 64 * mib : gib, device_.properties().max_allocation,
                static_cast<std::size_t>(room_on(device_) / 8)}));
  const Array from = uniform(device_, {bytes / sizeof(float)}, 0);
  const Array to = empty(device_, from.shape());
  const auto moved = 2 * static_cast<double>(bytes);
  raise_limit(results, copy_limit, "GB/s", moved,
              timer.measure([&] { positive(from, {.out = to}); }).device.median);

  // No build can change the driver's copy. A CPU's runs on one core, so it is kept short.
  const std::size_t part = ops::is_cpu(device_) ? bytes / 8 : bytes;
  const auto copy = [&] {
    device_.queue().copy(to.buffer().sub(0, part), from.buffer().sub(0, part));
  };
  const double seconds = timer.measure(copy).device.median;
  add_control(results, "the driver's copy of " + format_bytes(part), seconds);
  if (part == bytes) raise_limit(results, copy_limit, "GB/s", moved, seconds);
}

void LimitMeter::measure_peak(Timer& timer, Results& results, DType type) const {
  const bool cpu = ops::is_cpu(device_);
  const std::size_t width = cpu ? ops::vector_width(device_, type) : 1;
  // With its two operands, this fits the 16 registers of AVX2.
  constexpr std::size_t chains = 12;
  constexpr std::size_t steps = 16;
  const Kernel& kernel =
      ops::builtin_kernel(device_, "bench/peak.cl", "peak", type,
                          {{"WIDTH", width}, {"CHAINS", chains}, {"STEPS", steps}});
  const std::size_t group = ops::group_size(device_);
  const std::size_t groups = std::size_t{32} * device_.properties().compute_units;
  const Array out = ones(device_, {groups * group * width}, type);
  // The floats converge on 2, so they never become slow subnormal numbers.
  const Argument factor =
      ops::scalar_argument("bench", is_float(type) ? Scalar(0.5) : Scalar(3), type);
  const Argument term = ops::scalar_argument("bench", 1, type);
  const auto time_of = [&](int turns) {
    const Launch launch{.grid = {groups}, .block = {group}};
    return timer.measure([&] { device_.queue().launch(kernel, launch, out, factor, term, turns); })
        .device.median;
  };
  // On a busy CPU a short run mostly escapes being interrupted, as short rows do. A run of several
  // time slices shares the cores, as long rows do.
  const int turns = cpu ? 512 : 128;
  const double seconds = time_of(turns);
  add_control(results, peak_name(type), seconds);
  if (cpu) add_control(results, peak_name(type) + ", long", time_of(16 * turns));
  raise_limit(results, peak_name(type), "GFLOP/s",
              2.0 * static_cast<double>(out.size() * chains * steps) * turns, seconds);
}

// No portable kernel reaches them, so the fastest product that we have stands for their peak.
void LimitMeter::measure_tensor_cores(Timer& timer, Results& results) {
  constexpr std::size_t side = 4096;
  tensor_cores_ = room_on(device_) > 16 * side * side;
  if (!tensor_cores_) return;
  const Array a = normal(device_, {side, side}, 1, DType::float16);
  const Array c = empty(device_, {side, side}, DType::float16);
  tensor_cores_ = has_item("hopper_halves vendor", matmul_path(a, a));
  if (!tensor_cores_) return;
  raise_limit(results, tensor_limit, "GFLOP/s", 2.0 * side * side * side,
              timer.measure([&] { matmul(a, a, {.out = c}); }).device.median);
}

void rate_row(Row& row, DType dtype, bool rate_in_flops, const std::vector<Limit>& limits) {
  const auto find = [&](std::string_view name) {
    return std::ranges::find(limits, name, &Limit::name);
  };
  auto limit = find(rate_in_flops ? peak_name(dtype) : copy_limit);
  if (rate_in_flops && ops::is_half(dtype) && find(tensor_limit) != limits.end())
    limit = find(tensor_limit);
  row.rate = (rate_in_flops ? row.flops : row.bytes) / row.device_us / 1e3;
  row.unit = rate_in_flops ? "GFLOP/s" : "GB/s";
  if (limit == limits.end()) return;
  row.share = row.rate / limit->rate;
  row.share_of = limit->name;
  if (rate_in_flops && limit->rate >= 1e4) {
    row.rate /= 1e3;
    row.unit = "TFLOP/s";
  }
}

}  // namespace stoker::bench
