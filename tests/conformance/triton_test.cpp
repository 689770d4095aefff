// Kernels that Triton compiled, run against float64. tests/fixtures/triton/make.py makes them.

#include <cmath>

#include "support/arrays.hpp"
#include "support/conformance.hpp"
#include "support/triton_fixtures.hpp"

namespace {

bool is_hopper(const sk::Device& device) {
  return device.backend() == "cuda" && device.properties().architecture == "sm_90";
}

// The caches whose kernels the device can run.
std::vector<std::string> releases_for(const sk::Device& device) {
  if (is_hopper(device)) return {"3.0", "3.3", "3.6", "3.9"};
  if (device.accepts(sk::Language::spirv)) return {"xpu-3.3"};
  return {};
}

#define NEEDS_TRITON_FIXTURES() \
  if (releases_for(device).empty()) GTEST_SKIP() << "the fixtures are for sm_90 and for SPIR-V"
#define NEEDS_HOPPER() \
  if (!is_hopper(device)) GTEST_SKIP() << "these fixtures are for sm_90"

triton::Kernel fixture(const sk::Device& device, const std::string& folder, const char* name,
                       const triton::LoadOptions& options = {}) {
  return triton::load(device, triton_fixtures / folder, name, options);
}

sk::Array all_nan(const sk::Device& device, const sk::Shape& shape) {
  sk::Array array = sk::empty(device, shape);
  device.queue().fill(array.buffer(), NAN);
  return array;
}

testing::AssertionResult is_sum(const sk::Array& sum, const sk::Array& a, const sk::Array& b) {
  std::vector<double> exact = values_of(a);
  std::ranges::transform(exact, values_of(b), exact.begin(), std::plus{});
  return is_close(sum, exact, [&](std::size_t i) { return 0x1p-24 * std::abs(exact[i]); });
}

testing::AssertionResult is_softmax(const sk::Array& result, const sk::Array& x) {
  std::vector<double> exact = values_of(x);
  for (std::size_t start = 0; start < exact.size(); start += x.shape()[1]) {
    const std::span row = std::span{exact}.subspan(start, x.shape()[1]);
    double total = 0;
    for (double& value : row) total += value = std::exp(value);
    for (double& value : row) value /= total;
  }
  return is_close(result, exact, [&](std::size_t i) { return 1e-5 * exact[i]; });
}

testing::AssertionResult is_product(const sk::Array& c, const sk::Array& a, const sk::Array& b) {
  const std::vector<double> left = values_of(a);
  const std::vector<double> right = values_of(b);
  const std::size_t k = a.shape()[1];
  const std::size_t n = b.shape()[1];
  std::vector<double> exact(c.size());
  std::vector<double> bound(c.size());
  for (std::size_t i = 0; i < c.size(); ++i) {
    for (std::size_t inner = 0; inner < k; ++inner) {
      const double term = left[i / n * k + inner] * right[inner * n + i % n];
      exact[i] += term;
      bound[i] += std::abs(term) * static_cast<double>(k) * 0x1p-24;
    }
  }
  return is_close(c, exact, [&](std::size_t i) { return bound[i]; });
}

testing::AssertionResult is_twice(const sk::Array& result, const sk::Array& x) {
  std::vector<double> exact = values_of(x);
  for (double& value : exact) value *= 2;
  return holds(result, exact);
}

TEST_P(Conformance, ATritonKernelForAnotherDeviceIsRefused) {
  EXPECT_TRUE(fails_with(sk::ErrorCode::unsupported,
                         {"compiled for sm_100", device.id(), "triton/sm100"},
                         [&] { fixture(device, "sm100", "add_kernel"); }));
}

TEST_P(Conformance, TritonAddRunsAtAnySizeAndAlignment) {
  NEEDS_TRITON_FIXTURES();
  for (const std::string& release : releases_for(device)) {
    const triton::Kernel add = fixture(device, release, "add_kernel");
    for (const auto& [n, skip] : {std::pair{4096, 0}, {1001, 0}, {4096, 1}, {1, 0}}) {
      if (skip != 0 && sk::empty(device, {1}).buffer().address() == nullptr) continue;
      const sk::Array a = random_array(device, {n + skip}).slice(0, {skip});
      const sk::Array b = random_array(device, {n});
      const sk::Array sum = all_nan(device, {n});
      queue.launch(add, {.grid = {(n + 255) / 256}}, a, b, sum, a.size());
      EXPECT_TRUE(is_sum(sum, a, b)) << release << ", " << n << " from " << skip;
    }
  }
}

// Both use shared memory, and Intel's matmul has 16 threads in a warp and a build flag.
TEST_P(Conformance, TritonSoftmaxAndMatmulMatchFloat64) {
  NEEDS_TRITON_FIXTURES();
  const sk::Array a = random_array(device, {21, 300});
  const sk::Array b = random_array(device, {300, 35});
  for (const std::string& release : releases_for(device)) {
    const triton::Kernel softmax = fixture(device, release, "softmax_kernel");
    EXPECT_GT(softmax.variants()[0].shared_bytes, 0U);
    const sk::Array weights = all_nan(device, a.shape());
    queue.launch(softmax, {.grid = {21}}, a, weights, 21, 300);
    EXPECT_TRUE(is_softmax(weights, a)) << release;

    // The last stride was folded.
    const sk::Array c = all_nan(device, {21, 35});
    const std::vector<sk::Argument> arguments{a, b, c, 21, 35, 300, 35};
    queue.launch(fixture(device, release, "matmul_kernel"), {.grid = {2, 3}}, arguments);
    EXPECT_TRUE(is_product(c, a, b)) << release;
  }
}

TEST_P(Conformance, TritonScalarsArriveAsTheKernelsTypes) {
  NEEDS_TRITON_FIXTURES();
  for (const std::string& release : releases_for(device)) {
    const triton::Kernel kernel = fixture(device, release, "scalars_kernel");
    const sk::Array out = sk::empty(device, {3}, sk::DType::float64);
    queue.launch(kernel, {.grid = {1}}, out, 0.125, true, -7);
    EXPECT_TRUE(holds(out, {0.125, 1, -7})) << release;
    queue.launch(kernel, {.grid = {1}}, out, 2.5F, false, std::size_t{1} << 40);
    EXPECT_TRUE(holds(out, {2.5, 0, 0x1p40})) << release;
  }
}

// On CUDA each program is a cluster of two groups.
TEST_P(Conformance, EachTritonProgramOfAGridRunsOnce) {
  NEEDS_TRITON_FIXTURES();
  std::vector<std::string> folders = releases_for(device);
  if (is_hopper(device)) folders.emplace_back("cooperative");
  for (const std::string& folder : folders) {
    const triton::Kernel place = fixture(device, folder, "place_kernel");
    const sk::Buffer out = upload(Ints(3 * 2 * 4 * 512));
    queue.launch(place, {.grid = {3, 2, 4}}, out);
    queue.launch(place, {.grid = {3, 0}}, out);
    queue.launch(place, {.grid = {3, 2, 4}}, out);
    EXPECT_EQ(download<int>(out), ramp(3 * 2 * 4 * 512, 2)) << folder;
  }
}

TEST_P(Conformance, ATritonLaunchTakesOnlyAGrid) {
  NEEDS_TRITON_FIXTURES();
  const triton::Kernel add = fixture(device, releases_for(device)[0], "add_kernel");
  const sk::Array x = random_array(device, {256});
  const auto launch = [&](const sk::Launch& how) {
    return [&, how] { queue.launch(add, how, x, x, x, 256); };
  };
  EXPECT_TRUE(refuses({"only a grid", "128 threads"}, launch({.grid = {1}, .block = {256}})));
  EXPECT_TRUE(refuses({"only a grid"}, launch({.grid = {1}, .block = {32, 32, 32}})));
  EXPECT_TRUE(refuses({"only a grid"}, launch({.global = {256}})));
  EXPECT_TRUE(refuses({"give a grid"}, launch({})));
}

TEST_P(Conformance, ATritonBundleBringsItsGridsAndTunedChoices) {
  NEEDS_TRITON_FIXTURES();
  const triton::Kernel matmul = fixture(device, "bundle-v1", "matmul_kernel");
  for (const auto& [size, tile] : {std::pair{96, "32"}, {37, "16"}}) {
    const sk::Array a = random_array(device, {size, size});
    const sk::Array b = random_array(device, {size, size});
    const sk::Array c = all_nan(device, {size, size});
    EXPECT_EQ(matmul.select({a, b, c, size, size, size, size, 1}).constants.at("TILE"), tile);
    queue.launch(matmul, {}, a, b, c, size, size, size, size, 1);
    EXPECT_TRUE(is_product(c, a, b));
    queue.launch(matmul, {}, a, b, c, size, size, size, 1, size);
    EXPECT_TRUE(is_product(c, a, b.transpose()));
    EXPECT_TRUE(refuses({"the grid is 2 x 2", "needs 3 x 3"}, [&] {
      queue.launch(matmul, {.grid = {2, 2}}, a, b, c, size, size, size, size, 1);
    }));
    EXPECT_TRUE(refuses({"comes to -2"},
                        [&] { queue.launch(matmul, {}, a, b, c, -32, size, size, size, 1); }));
  }
}

TEST_P(Conformance, ATritonLaunchIsCapturedAndTimed) {
  NEEDS_TRITON_FIXTURES();
  const triton::Kernel add = fixture(device, "bundle-v1", "add_kernel");
  const sk::Array a = random_array(device, {1024});
  const sk::Array b = random_array(device, {1024});
  const sk::Array sum = all_nan(device, {1024});
  const sk::Buffer record = device.allocate(sk::timestamps_size);
  const sk::CommandList list =
      queue.capture([&] { queue.launch(add, {.timestamps = record}, a, a, sum, 1024); });
  list.replace(a.buffer(), b.buffer());
  queue.submit(list);
  EXPECT_TRUE(is_sum(sum, b, b));
  EXPECT_GT(sk::read_timestamps(record).at(0).global.count(), 0);
  EXPECT_TRUE(refuses({"specialised"}, [&] { list.set_argument(0, 3, 1001); }));
}

// The sm_80 entries run through their PTX, and take a descriptor as a pointer.
TEST_P(Conformance, TritonHostDescriptorsBecomeTensorMapsOrPointers) {
  NEEDS_HOPPER();
  const sk::Array x = random_array(device, {50, 104}).slice(1, {4, 101});
  for (const char* folder : {"3.6", "3.9", "sm80-3.6", "sm80-3.9"}) {
    const triton::Kernel kernel = fixture(device, folder, "host_tiles_kernel");
    const sk::Array out = all_nan(device, {50, 100}).slice(1, {0, 97});
    queue.launch(kernel, {.grid = {4, 4}}, triton::descriptor(x), triton::descriptor(out));
    EXPECT_TRUE(is_twice(out, x)) << folder;

    const sk::Array corner = array_of(device, {1, 2, 3, 4}, {1, 4});
    const sk::Array wider = sk::empty(device, {1, 8});
    queue.launch(kernel, {.grid = {1}}, triton::descriptor(corner, {.nan_padding = true}),
                 triton::descriptor(wider));
    EXPECT_TRUE(holds(wider, {2, 4, 6, 8, NAN, NAN, NAN, NAN})) << folder;
  }
}

TEST_P(Conformance, TritonGetsScratchMemoryForDescriptorsBuiltOnTheDevice) {
  NEEDS_HOPPER();
  const sk::Array x = random_array(device, {50, 100});
  for (const char* release : {"3.6", "3.9"}) {
    const triton::Kernel kernel = fixture(device, release, "device_tiles_kernel");
    EXPECT_GT(kernel.variants()[0].scratch_bytes, 0U);
    const sk::Array out = all_nan(device, {50, 100});
    const auto launch = [&] { queue.launch(kernel, {.grid = {4, 4}}, x, out, 50, 100); };
    launch();
    EXPECT_TRUE(is_twice(out, x)) << release;
    const sk::CommandList list = queue.capture(launch);
    queue.zero(out.buffer());
    queue.submit(list);
    EXPECT_TRUE(is_twice(out, x)) << release;
  }
}

TEST_P(Conformance, ATritonDescriptorIsCheckedAgainstItsParameter) {
  const sk::Array x = sk::empty(device, {8, 12});
  const auto describe = [](const sk::Array& array) {
    return [array] { triton::descriptor(array); };
  };
  EXPECT_TRUE(refuses({"contiguous last axis"}, describe(x.transpose())));
  EXPECT_TRUE(refuses({"strides that are multiples of 16"}, describe(x.reshape({16, 6}))));
  EXPECT_TRUE(refuses({"start at a multiple of 16"}, describe(x.slice(1, {1}))));
  EXPECT_TRUE(refuses({"one to five axes"}, describe(x.reshape({1, 1, 1, 1, 8, 12}))));

  const auto choose = [&](const char* folder, const sk::Argument& source) {
    return [&, folder, source] {
      chosen(shortlist_of(folder, "host_tiles_kernel"), {source, triton::descriptor(x)});
    };
  };
  EXPECT_TRUE(refuses({"argument 0 (source) is an array", "triton::descriptor"}, choose("3.6", x)));
  EXPECT_TRUE(refuses({"has 1 axes, not 2"}, choose("3.9", triton::descriptor(x.reshape({96})))));
  const sk::Argument rounded = triton::descriptor(x, {.round_to_tf32 = true});
  EXPECT_NO_THROW(choose("sm80-3.9", rounded)());
  EXPECT_TRUE(refuses({"rounded to TF32"}, choose("sm80-3.6", rounded)));
}

}  // namespace
