#include <algorithm>

#include "checking.hpp"
#include "json.hpp"
#include "stoker/making.hpp"
#include "stoker/sweep.hpp"

namespace stoker::cli {
namespace {

// The side of a square that is large enough for the device's tuned paths and fits its memory.
std::size_t square_side(const Device& device, std::size_t on_cpu, std::size_t on_gpu) {
  const DeviceProperties& properties = device.properties();
  const std::size_t room = std::min(properties.max_allocation, device.free_memory() / 8);
  std::size_t side = properties.type == DeviceType::cpu ? on_cpu : on_gpu;
  while (side > 256 && side * side * sizeof(float) > room) side /= 2;
  return side;
}

std::vector<std::pair<const char*, Shape>> checked_work(const Device& device) {
  const std::size_t side = square_side(device, 4096, 8192);
  const std::size_t n = square_side(device, 2048, 4096);
  return {{"add", {side * side}}, {"softmax", {side, side}}, {"matmul", {n, n, n}}};
}

void set_rate(CheckedResult& result, const bench::Problem& problem, double bytes) {
  result.rate = (problem.rate_in_flops ? problem.flops : bytes) / result.seconds / 1e9;
  result.unit = problem.rate_in_flops ? "GFLOP/s" : "GB/s";
  if (!problem.rate_in_flops || result.rate < 1e4) return;
  result.rate /= 1e3;
  result.unit = "TFLOP/s";
}

// One row of a sweep, without the rounds, limits and round trips that make a sweep slow.
CheckedResult check_operation(const Device& device, const char* name, const Shape& shape) {
  const bench::Sweep sweep = bench::operation_sweep(name);
  const bench::Contender& builtin = sweep.contenders[0];
  const bench::Problem problem = sweep.problem(device, shape);
  const std::vector<Array> inputs = make_inputs(device, problem);
  const Array out = empty(device, problem.output.shape, problem.output.dtype);
  spoil(out);
  Timer timer(device, {.min_samples = 1, .max_samples = 10, .host_time = false});
  const Timing timing = timer.measure([&] { builtin.run(inputs, out); });
  const bench::Check check = check_on_host(problem, inputs, out);
  CheckedResult result{.operation = name,
                       .shape = std::to_string(shape[0]),
                       .path = builtin.path ? builtin.path(inputs) : "",
                       .seconds = timing.device.median,
                       .error = check.error,
                       .tolerance = check.tolerance};
  for (std::size_t axis = 1; axis < shape.size(); ++axis)
    result.shape += fmt::format("x{}", shape[axis]);
  std::size_t bytes = out.buffer().size();
  for (const Array& input : inputs) bytes += input.buffer().size();
  set_rate(result, problem, static_cast<double>(bytes));
  return result;
}

}  // namespace

void check_command(const CommonOptions& common) {
  const Device device = chosen_device(common);
  if (!common.json) {
    fmt::print("{}  {}\nfloat32 results against float64 on the host:\n", device.id(),
               device.properties().name);
  }
  std::vector<CheckedResult> results;
  for (const auto& [name, shape] : checked_work(device)) {
    static_cast<void>(std::fflush(stdout));
    const CheckedResult& result = results.emplace_back(check_operation(device, name, shape));
    if (common.json) continue;
    fmt::print("{:<8} {:<15} {:<6} error {:.1e} {:>10} {:>8.1f} {}\n", result.operation,
               result.shape, result.passed() ? "ok" : "FAILED", result.error,
               format_seconds(result.seconds), result.rate, result.unit);
  }
  if (common.json) print_json(device, results);
  for (const CheckedResult& result : results) {
    require_within("check: " + result.operation, device, result.error, result.tolerance);
  }
}

}  // namespace stoker::cli
