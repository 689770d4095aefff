// Runs an instrumented GEMM, checks it, and prints the hardware units that it was seen on.
//
//   probe_topology examples/probed_gemm.cl

#include <cstdio>
#include <stoker/stoker.hpp>
#include <vector>

namespace sk = stoker;

namespace {

bool run_example(const char* kernel_file) {
  const sk::Device device = sk::best_device();
  const sk::Kernel gemm = sk::load_module(device, kernel_file).kernel();
  constexpr std::size_t n = 512;
  // Sums of small whole numbers are exact. Every row of A and of B is 0, 1, 2, 3, 0, 1...
  std::vector<float> values(n * n);
  for (std::size_t index = 0; index < values.size(); ++index)
    values[index] = static_cast<float>(index % 4);
  const sk::Array a = sk::asarray(device, values, {n, n});
  const sk::Array c = sk::empty(device, {n, n}, sk::DType::float32);

  const std::vector<sk::Argument> arguments{a, a, c, n};
  const sk::ProbeResult result = sk::probe(device.queue(), gemm, {.global = {n, n}}, arguments);

  std::printf("%s\n\n", to_string(result).c_str());
  for (const sk::ProbeUnit& unit : result.units) {
    std::printf("%s: %zu threads, busy for %.1f us\n", unit.name.c_str(), unit.samples,
                unit.busy_seconds * 1e6);
  }

  constexpr float row_sum = 1.5F * n;
  for (float& value : values) value *= row_sum;
  return c.to_vector<float>() == values;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (run_example(argc > 1 ? argv[1] : "probed_gemm.cl")) return 0;
    std::fprintf(stderr, "the product is wrong\n");
  } catch (const sk::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return 1;
}
