#include "support/conformance.hpp"

namespace {

constexpr const char* probed_kernels = R"(
#include <stoker/probe.h>
kernel void churn(global int* data, int rounds, uint groups_that_finish, STOKER_PROBE) {
  STOKER_PROBE_BEGIN();
  uint state = get_global_id(0) + 1;
  for (int round = 0; round < rounds; ++round) state = (state ^ (state >> 7)) * 69069u + 1u;
  data[get_global_id(0)] += state == 0 && rounds < 0 ? 2 : 1;
  if (get_group_id(0) < groups_that_finish) STOKER_PROBE_END();
}
kernel void unmarked(STOKER_PROBE) {}
)";

sk::Kernel probed_kernel(const sk::Device& device, const char* name) {
  return sk::build_module(device, {.code = probed_kernels}).kernel(name);
}

TEST_P(Conformance, TheProbeRecordsEveryHardwareThread) {
  const sk::DeviceProperties& properties = device.properties();
  const unsigned groups = 32 * properties.compute_units;
  const sk::Launch launch{.grid = {groups}, .block = {48}};
  const sk::Buffer data = upload(Ints(std::size_t{48} * groups));
  const sk::Kernel churn = probed_kernel(device, "churn");
  const std::vector<sk::Argument> arguments{data, 2000, groups / 4 * 3};
  const sk::ProbeResult result = sk::probe(queue, churn, launch, arguments, {.repeats = 2});
  queue.launch(churn, launch, data, 1, groups, nullptr);
  EXPECT_EQ(download<int>(data), Ints(std::size_t{48} * groups, 4));
  EXPECT_EQ(result.launches, 2U);
  EXPECT_GT(result.kernel_seconds, 0);

  const bool nvidia = properties.vendor_id == 0x10de;
  if (!result.has_counter) {
    EXPECT_FALSE(nvidia || properties.name.starts_with("pthread"));
    EXPECT_EQ(result.samples, 0U);
    EXPECT_TRUE(to_string(result).find("no cycle counter") != std::string::npos);
    return;
  }
  if (result.unit_kind != "EU") {
    EXPECT_EQ(result.samples, std::size_t{2} * groups * (nvidia ? 2 : 1));
  }
  EXPECT_EQ(result.bad_samples, result.samples / 4);
  EXPECT_EQ(result.records.size(), (result.samples - result.bad_samples) / 2);
  EXPECT_GT(result.mean_cycles, 2000);
  EXPECT_GT(result.clock_mhz, 100);
  EXPECT_LT(result.clock_mhz, 10'000);
  if (nvidia) {
    EXPECT_EQ(result.units.size(), properties.compute_units);
  }
  for (const sk::ProbeRecord& record : result.records) {
    ASSERT_LT(record.unit, result.units.size());
    ASSERT_GE(record.start, 0);
    ASSERT_GT(record.end, record.start);
  }
}

TEST_P(Conformance, TheProbeRefusesWhatItCannotMeasure) {
  const sk::Kernel unmarked = probed_kernel(device, "unmarked");
  const auto probe = [&](const sk::Kernel& kernel, const sk::Extent& grid,
                         const std::vector<sk::Argument>& arguments = {}) {
    return [=, this] { sk::probe(queue, kernel, {.grid = grid, .block = {1}}, arguments); };
  };
  EXPECT_TRUE(refuses({"add", "STOKER_PROBE"}, probe(common("add"), 1)));
  EXPECT_TRUE(refuses({"0 arguments", "got 1"}, probe(unmarked, 1, {nullptr})));
  EXPECT_TRUE(refuses({"unmarked", "STOKER_PROBE_BEGIN"}, probe(unmarked, 1)));
  EXPECT_TRUE(refuses({"empty"}, probe(unmarked, 0)));
  EXPECT_TRUE(refuses({"1073741824", "limit"}, probe(unmarked, 1 << 30)));
}

TEST_P(Conformance, TheProbeWorksInCudaCpp) {
  if (!device.accepts(sk::Language::cuda)) GTEST_SKIP() << "the device does not take CUDA C++";
  const sk::Kernel kernel = sk::build_module(device, {sk::Language::cuda, R"(
      #include <stoker/probe.h>
      __global__ void nap(STOKER_PROBE) {
        STOKER_PROBE_BEGIN();
        for (long long start = clock64(); clock64() - start < 100000;) {}
        STOKER_PROBE_END();
      })"})
                                .kernel();
  const sk::ProbeResult result = sk::probe(queue, kernel, {.grid = {2, 3}, .block = {8, 8}}, {});
  EXPECT_EQ(result.samples, 4U * 6 * 2);
  EXPECT_EQ(result.bad_samples, 0U);
  EXPECT_NEAR(result.mean_cycles, 100'000, 5000);
}

}  // namespace
