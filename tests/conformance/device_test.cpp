#include <algorithm>
#include <cstdlib>

#include "support/conformance.hpp"

namespace {

TEST_P(Conformance, PropertiesDescribeAWorkingDevice) {
  const sk::DeviceProperties& properties = device.properties();
  EXPECT_FALSE(properties.name.empty());
  EXPECT_FALSE(properties.vendor.empty());
  EXPECT_NE(properties.vendor_id, 0U);
  // Intel's CPU runtime does not know the clock of another maker's processor.
  EXPECT_TRUE(properties.clock_mhz > 0 || properties.type == sk::DeviceType::cpu);
  EXPECT_GT(properties.compute_units, 0U);
  EXPECT_GT(properties.timer_resolution_ns, 0);
  EXPECT_GE(properties.total_memory, properties.max_allocation);
  EXPECT_GE(properties.local_memory, 32768U);
  EXPECT_GE(properties.max_group_size, properties.max_block[0]);
  EXPECT_GT(device.free_memory(), 0U);
  EXPECT_LE(device.free_memory(), properties.total_memory);
}

TEST_P(Conformance, ThePlainGpuLayerIsInEffect) {
  if (std::getenv("STOKER_TEST_PLAIN_GPU") == nullptr) GTEST_SKIP() << "this run has no layer";
  EXPECT_EQ(device.properties().type, sk::DeviceType::gpu);
  EXPECT_FALSE(device.properties().addresses);
}

TEST_P(Conformance, DevicesAreListedAndChosen) {
  const sk::DeviceProperties& properties = device.properties();
  EXPECT_EQ(std::ranges::count(sk::devices(), device), 1);
  EXPECT_EQ(std::ranges::count_if(sk::drivers(),
                                  [&](const sk::Driver& driver) {
                                    return std::ranges::count(driver.device_ids, device.id()) == 1;
                                  }),
            1);
  EXPECT_EQ(sk::device(device.backend()).backend(), device.backend());
  EXPECT_EQ(sk::device(sk::name_of(properties.type)).properties().type, properties.type);
  EXPECT_EQ(sk::device(properties.vendor).properties().vendor, properties.vendor);
  EXPECT_EQ(sk::best_device({.backend = std::string(device.backend()), .type = properties.type})
                .properties()
                .type,
            properties.type);
}

TEST_P(Conformance, AMissingDeviceIsNamedBesideThoseThatExist) {
  const auto missing = sk::ErrorCode::unsupported;
  EXPECT_TRUE(fails_with(missing, {"opencl:99", device.id()}, [] { sk::device("opencl:99"); }));
  EXPECT_TRUE(fails_with(missing, {"abacus"}, [] { sk::device("abacus"); }));
  EXPECT_TRUE(fails_with(missing, {"abacus"}, [] { sk::best_device({.vendor = "abacus"}); }));
}

TEST_P(Conformance, SubDevicesShareOutTheirDeviceAndRunKernels) {
  const std::vector<sk::Device> parts = device.sub_devices();
  if (parts.empty()) GTEST_SKIP() << "this device has none";
  const sk::Buffer data = upload(ramp(64));
  std::uint32_t units = 0;
  for (const sk::Device& part : parts) {
    EXPECT_TRUE(sk::device(part.id()) == part);
    units += part.properties().compute_units;
    const sk::Buffer local = part.allocate(data.size());
    part.queue().copy(local, data);
    const sk::Source source{.code = "kernel void k(global int* p) { p[get_global_id(0)] += 1; }"};
    part.queue().launch(sk::build_module(part, source).kernel(), {.global = {64}}, local);
    queue.copy(data, local);
  }
  EXPECT_EQ(units, device.properties().compute_units);
  EXPECT_EQ(download<int>(data), ramp(64, 1, static_cast<int>(parts.size())));
}

TEST_P(Conformance, TheDefaultQueueCanBeReplaced) {
  const sk::Queue other = device.create_queue();
  device.set_queue(other);
  EXPECT_TRUE(device.queue() == other);
  device.set_queue(queue);
  EXPECT_TRUE(device.queue() == queue);
}

TEST_P(Conformance, WaitingForADeviceCoversQueuesThatWereDropped) {
  const sk::Buffer data = upload(ramp(4));
  const auto start_and_drop = [&] {
    const sk::Queue dropped = device.create_queue();
    add_one_slowly(dropped, data);
    return dropped.event();
  };
  const sk::Event first = start_and_drop();
  device.wait();
  EXPECT_TRUE(first.done());
  const sk::Event second = start_and_drop();
  sk::synchronize();
  EXPECT_TRUE(second.done());
  EXPECT_EQ(download<int>(data), ramp(4, 1, 2));
}

}  // namespace
