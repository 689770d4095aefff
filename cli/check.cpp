#include <algorithm>
#include <cmath>

#include "json.hpp"
#include "reference.hpp"
#include "stoker/linalg.hpp"
#include "stoker/ops.hpp"
#include "stoker/reductions.hpp"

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

// Times an operation, after a first run that builds its kernels and gives the values to check.
std::vector<float> measure(CheckedResult& result, double work,
                           const std::function<Array(const Options&)>& operation) {
  const Options options{.out = operation({})};
  std::vector<float> values = options.out.to_vector<float>();
  Timer timer(options.out.device(), {.min_samples = 1, .max_samples = 10, .host_time = false});
  result.seconds = timer.measure([&] { operation(options); }).device.median;
  result.rate = work / result.seconds / 1e9;
  return values;
}

CheckedResult check_add(const Device& device) {
  const std::size_t side = square_side(device, 4096, 8192);
  const std::size_t size = side * side;
  const std::vector<float> a = random_values(size, 1);
  const std::vector<float> b = random_values(size, 2);
  const Array x = asarray(device, a);
  const Array y = asarray(device, b);
  CheckedResult result{.operation = "add",
                       .shape = std::to_string(size),
                       .unit = "GB/s",
                       .tolerance = rounding_unit};
  const auto sums = measure(result, 3.0 * static_cast<double>(size * sizeof(float)),
                            [&](const Options& options) { return add(x, y, options); });
  for (std::size_t index = 0; index < size; ++index) {
    const double exact = static_cast<double>(a[index]) + b[index];
    note_error(result.error, sums[index], exact, std::abs(exact));
  }
  return result;
}

CheckedResult check_softmax(const Device& device) {
  const std::size_t side = square_side(device, 4096, 8192);
  const std::vector<float> logits = random_values(side * side, 3);
  const Array x = asarray(device, logits, {side, side});
  CheckedResult result{.operation = "softmax",
                       .shape = fmt::format("{0}x{0}", side),
                       .unit = "GB/s",
                       .tolerance = 1e-5};
  const auto values = measure(result, 2.0 * static_cast<double>(x.buffer().size()),
                              [&](const Options& options) { return softmax(x, options); });
  std::vector<double> powers(side);
  for (std::size_t start = 0; start < logits.size(); start += side) {
    double sum = 0;
    for (std::size_t i = 0; i < side; ++i)
      sum += powers[i] = std::exp(static_cast<double>(logits[start + i]));
    for (std::size_t i = 0; i < side; ++i)
      note_error(result.error, values[start + i], powers[i] / sum, powers[i] / sum);
  }
  return result;
}

CheckedResult check_matmul(const Device& device) {
  const std::size_t n = square_side(device, 2048, 4096);
  const std::vector<float> a = random_values(n * n, 4);
  const std::vector<float> b = random_values(n * n, 5);
  const Array x = asarray(device, a, {n, n});
  const Array y = asarray(device, b, {n, n});
  CheckedResult result{.operation = "matmul",
                       .shape = fmt::format("{0}x{0}x{0}", n),
                       .path = std::string(matmul_path(x, y)),
                       .unit = "GFLOP/s",
                       .tolerance = product_tolerance(n)};
  const auto c = measure(result, 2 * std::pow(static_cast<double>(n), 3),
                         [&](const Options& options) { return matmul(x, y, options); });
  result.error = product_error(a, b, c, n);
  if (result.rate >= 1e4) {
    result.rate /= 1e3;
    result.unit = "TFLOP/s";
  }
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
  for (const auto check : {check_add, check_softmax, check_matmul}) {
    static_cast<void>(std::fflush(stdout));
    const CheckedResult& result = results.emplace_back(check(device));
    if (common.json) continue;
    fmt::print("{:<8} {:<15} {:<6} error {:.1e} {:>10} {:>8.1f} {}\n", result.operation,
               result.shape, result.passed() ? "ok" : "FAILED", result.error,
               format_seconds(result.seconds), result.rate, result.unit);
  }
  if (common.json) print_json(device, results);
  for (const CheckedResult& result : results) {
    if (result.passed()) continue;
    throw Error(ErrorCode::system,
                fmt::format("check: {} on {} has an error of {:.1e}, over the limit of {:.1e}",
                            result.operation, device.id(), result.error, result.tolerance));
  }
}

}  // namespace stoker::cli
