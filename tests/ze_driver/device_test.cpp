#include <array>
#include <cstring>
#include <numeric>

#include "fixture.hpp"

namespace {

TEST_F(ZeDriver, SaysWhatItIs) {
  auto driver = described<ze_driver_properties_t>(ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
  EXPECT_OK(zeDriverGetProperties(driver_, &driver));
  EXPECT_EQ(std::string(driver.uuid.id, std::end(driver.uuid.id)), "stoker-ze-opencl");
  EXPECT_TRUE(std::string(properties().name).starts_with("Stoker "));
  const bool disguised = std::getenv("OPENCL_LAYERS") != nullptr;
  EXPECT_EQ(properties().type, disguised ? ZE_DEVICE_TYPE_GPU : ZE_DEVICE_TYPE_CPU);
}

TEST_F(ZeDriver, GivesTheTimerResolutionBothWays) {
  EXPECT_EQ(properties().timerResolution *
                properties(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2).timerResolution,
            1'000'000'000);
}

TEST_F(ZeDriver, AnswersUnsupportedForTheRest) {
  std::size_t size = 0;
  EXPECT_EQ(zeVirtualMemQueryPageSize(context_, device_, 1, &size),
            ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
}

TEST_F(ZeDriver, SubDevicesRunTheirParentsKernels) {
  std::uint32_t count = 0;
  EXPECT_OK(zeDeviceGetSubDevices(device_, &count, nullptr));
  if (count == 0) GTEST_SKIP() << "the device has one compute unit, or cannot be partitioned";
  std::vector<ze_device_handle_t> parts(count);
  EXPECT_OK(zeDeviceGetSubDevices(device_, &count, parts.data()));
  const auto total = shared<int>(1);
  ze_kernel_handle_t add = kernel("add");
  set_arguments(add, total.data(), 1);
  for (ze_device_handle_t part : parts) {
    device_ = part;
    EXPECT_NE(properties().flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE, 0);
    launch(immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS), add);
  }
  EXPECT_EQ(total[0], count);
}

TEST_F(ZeDriver, ShowsTheDevicesThatTheEnvironmentAsksFor) {
  const auto count_devices = [&] {
    std::uint32_t count = 0;
    zeDeviceGet(driver_, &count, nullptr);
    std::_Exit(static_cast<int>(count));
  };
  // The driver reads these as it starts, which it does again in each child.
  setenv("ZE_FLAT_DEVICE_HIERARCHY", "FLAT", 1);
  setenv("ZE_AFFINITY_MASK", "0", 1);
  EXPECT_EXIT(count_devices(), testing::ExitedWithCode(1), "");
  unsetenv("ZE_AFFINITY_MASK");
  std::uint32_t parts = 0;
  EXPECT_OK(zeDeviceGetSubDevices(device_, &parts, nullptr));
  EXPECT_EXIT(count_devices(), testing::ExitedWithCode(std::max<int>(parts, 1)), "");
  unsetenv("ZE_FLAT_DEVICE_HIERARCHY");
}

TEST_F(ZeDriver, KnowsEachAllocationFromAnyAddressInIt) {
  constexpr std::size_t alignment = 1 << 16;
  for (const auto type : {ZE_MEMORY_TYPE_HOST, ZE_MEMORY_TYPE_DEVICE, ZE_MEMORY_TYPE_SHARED}) {
    auto* start = static_cast<char*>(allocate(type, 100, alignment));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(start) % alignment, 0);
    auto found = described<ze_memory_allocation_properties_t>(
        ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
    EXPECT_OK(zeMemGetAllocProperties(context_, start + 99, &found, nullptr));
    EXPECT_EQ(found.type, type);
    EXPECT_OK(zeMemGetAllocProperties(context_, start + 100, &found, nullptr));
    EXPECT_EQ(found.type, ZE_MEMORY_TYPE_UNKNOWN);
    void* base = nullptr;
    std::size_t size = 0;
    EXPECT_OK(zeMemGetAddressRange(context_, start + 50, &base, &size));
    EXPECT_EQ(base, static_cast<void*>(start));
    EXPECT_EQ(size, 100);
  }
}

TEST_F(ZeDriver, AllocatesPastTheLimitOnlyWhenAsked) {
  const std::size_t size = properties().maxMemAllocSize + 1;
  auto desc = described<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  void* pointer = nullptr;
  EXPECT_EQ(zeMemAllocDevice(context_, &desc, size, 0, device_, &pointer),
            ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  auto relaxed = described<ze_relaxed_allocation_limits_exp_desc_t>(
      ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
  relaxed.flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
  desc.pNext = &relaxed;
  const ze_result_t result = zeMemAllocDevice(context_, &desc, size, 0, device_, &pointer);
  if (result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY) GTEST_SKIP() << "no room for " << size;
  EXPECT_OK(result);
  EXPECT_OK(zeMemFree(context_, pointer));
}

TEST_F(ZeDriver, FillsAndCopiesOnTheCopyQueue) {
  constexpr std::size_t size = 1'000'008;
  auto* memory = static_cast<char*>(allocate(ZE_MEMORY_TYPE_DEVICE, size + 1));
  std::string pattern = "abcdefgh";
  std::string result(size, ' ');
  ze_command_list_handle_t commands = list(1);
  EXPECT_OK(zeCommandListAppendMemoryFill(commands, memory + 1, pattern.data(), 8, size, nullptr, 0,
                                          nullptr));
  pattern[0] = '!';
  EXPECT_OK(zeCommandListAppendBarrier(commands, nullptr, 0, nullptr));
  EXPECT_OK(zeCommandListAppendMemoryCopy(commands, result.data(), memory + 1, size, nullptr, 0,
                                          nullptr));
  EXPECT_EQ(
      zeCommandListAppendMemoryCopy(commands, result.data(), memory + 2, size, nullptr, 0, nullptr),
      ZE_RESULT_ERROR_INVALID_SIZE);
  EXPECT_OK(zeCommandListClose(commands));
  ze_command_queue_handle_t copier = queue(1);
  EXPECT_OK(zeCommandQueueExecuteCommandLists(copier, 1, &commands, nullptr));
  EXPECT_OK(zeCommandQueueSynchronize(copier, forever));
  std::string expected;
  while (expected.size() < size) expected += "abcdefgh";
  EXPECT_TRUE(result == expected);
}

TEST_F(ZeDriver, CopiesABox) {
  const auto source = shared<std::uint8_t>(64);
  std::iota(source.begin(), source.end(), 0);
  std::array<std::uint8_t, 12> target{};
  const ze_copy_region_t from{1, 2, 1, 2, 2, 2};
  const ze_copy_region_t to{1, 0, 0, 2, 2, 2};
  ze_command_list_handle_t commands = list();
  EXPECT_OK(zeCommandListAppendMemoryCopyRegion(commands, target.data(), &to, 3, 6, source.data(),
                                                &from, 4, 16, nullptr, 0, nullptr));
  run(commands);
  EXPECT_EQ(target, (std::array<std::uint8_t, 12>{0, 25, 26, 0, 29, 30, 0, 41, 42, 0, 45, 46}));
}

}  // namespace
