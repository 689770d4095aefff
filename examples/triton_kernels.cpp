// Launches the Triton kernels of triton/kernels.py, and checks them against float64.
//
//   python examples/triton/kernels.py my-bundle sm_90
//   triton_kernels my-bundle

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <stoker/stoker.hpp>
#include <vector>

namespace sk = stoker;

namespace {

constexpr std::size_t m = 70;
constexpr std::size_t k = 45;
constexpr std::size_t n = 300;

std::vector<float> random_values(std::size_t count) {
  static std::mt19937 engine{std::random_device{}()};
  std::vector<float> values(count);
  for (float& value : values) value = std::uniform_real_distribution<float>(0, 1)(engine);
  return values;
}

// `exact` gives the float64 result for a row and a column.
bool check(const char* name, const sk::Array& result, double tolerance, auto exact) {
  const std::vector<float> values = result.to_vector<float>();
  double worst = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const double error = std::abs(values[index] / exact(index / n, index % n) - 1);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  std::printf("%s: %s, error %.1e\n", name, worst <= tolerance ? "right" : "WRONG", worst);
  return worst <= tolerance;
}

bool run_example(const char* bundle) {
  const sk::Device device = sk::best_device();
  const sk::Queue queue = device.queue();
  const sk::triton::Kernel add = sk::triton::load(device, bundle, "add_kernel");
  const sk::triton::Kernel softmax = sk::triton::load(device, bundle, "softmax_kernel");
  const sk::triton::Kernel matmul = sk::triton::load(device, bundle, "matmul_kernel");

  const std::vector<float> a_values = random_values(m * k);
  const std::vector<float> b_values = random_values(k * n);
  const std::vector<float> bias_values = random_values(m * n);
  const sk::Array a = sk::asarray(device, a_values, {m, k});
  const sk::Array b = sk::asarray(device, b_values, {k, n});
  const sk::Array bias = sk::asarray(device, bias_values, {m, n});
  const sk::Array product = sk::empty(device, {m, n});
  const sk::Array sum = sk::empty(device, {m, n});
  const sk::Array weights = sk::empty(device, {m, n});

  // The bundle has each kernel's grid rule, so the Launch is empty.
  queue.launch(matmul, {}, a, b, product, m, n, k, n, 1);
  queue.launch(add, {}, product, bias, sum, m * n);
  queue.launch(softmax, {}, sum, weights, m, n);

  const std::vector<float> products = product.to_vector<float>();
  const std::vector<float> sums = sum.to_vector<float>();
  const auto exact_product = [&](std::size_t row, std::size_t column) {
    double total = 0;
    for (std::size_t i = 0; i < k; ++i)
      total += double{a_values[row * k + i]} * b_values[i * n + column];
    return total;
  };
  const auto exact_sum = [&](std::size_t row, std::size_t column) {
    return double{products[row * n + column]} + bias_values[row * n + column];
  };
  const auto exact_weight = [&](std::size_t row, std::size_t column) {
    double total = 0;
    for (std::size_t i = 0; i < n; ++i) total += std::exp(double{sums[row * n + i]});
    return std::exp(double{sums[row * n + column]}) / total;
  };
  return check("matmul", product, k * 0x1p-24, exact_product) &&
         check("add", sum, 0x1p-24, exact_sum) && check("softmax", weights, 1e-5, exact_weight);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run_example(argc > 1 ? argv[1] : "bundle") ? 0 : 1;
  } catch (const sk::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
