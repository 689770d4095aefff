#include <array>
#include <numeric>

#include "fixture.hpp"

namespace {

class ZeModule : public ZeDriver {
 protected:
  // The log of a module that must fail with this result.
  std::string failure_log(const ze_module_desc_t& desc, ze_result_t expected) {
    ze_module_handle_t handle = nullptr;
    ze_module_build_log_handle_t log = nullptr;
    EXPECT_EQ(zeModuleCreate(context_, device_, &desc, &handle, &log), expected);
    std::size_t size = 0;
    EXPECT_OK(zeModuleBuildLogGetString(log, &size, nullptr));
    std::string text(size, '\0');
    EXPECT_OK(zeModuleBuildLogGetString(log, &size, text.data()));
    EXPECT_OK(zeModuleBuildLogDestroy(log));
    return text;
  }

  std::uint64_t stored_by(ze_module_handle_t constants) {
    const auto out = shared<std::uint64_t>(1);
    ze_kernel_handle_t store = kernel("store", constants);
    set_arguments(store, out.data(), 0);
    launch(immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS), store);
    return out[0];
  }
};

TEST_F(ZeModule, KeepsSpecialisationConstantsInItsNativeBinary) {
  const std::string code = spirv_file("constants");
  ze_module_desc_t desc = module_desc(code);
  EXPECT_EQ(stored_by(module(desc)), 42);

  const std::uint32_t id = 7;
  const std::uint64_t value = 5'000'000'000;
  const void* address = &value;
  const ze_module_constants_t constants{1, &id, &address};
  desc.pConstants = &constants;
  desc.pBuildFlags = "-ze-opt-level=2 -ze-opt-greater-than-4GB-buffer-required";
  ze_module_handle_t specialised = module(desc);
  EXPECT_EQ(stored_by(specialised), value);

  std::size_t size = 0;
  EXPECT_OK(zeModuleGetNativeBinary(specialised, &size, nullptr));
  std::string binary(size, '\0');
  EXPECT_OK(
      zeModuleGetNativeBinary(specialised, &size, reinterpret_cast<std::uint8_t*>(binary.data())));
  EXPECT_EQ(stored_by(module(module_desc(binary, ZE_MODULE_FORMAT_NATIVE))), value);

  ++binary.back();
  desc = module_desc(binary, ZE_MODULE_FORMAT_NATIVE);
  ze_module_handle_t damaged = nullptr;
  EXPECT_EQ(zeModuleCreate(context_, device_, &desc, &damaged, nullptr),
            ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);
}

TEST_F(ZeModule, LogsWhyItIsRefused) {
  std::string newer = spirv_file("kernels");
  newer[5] = 9;
  const std::array<std::pair<std::string, std::string>, 3> cases{
      {{spirv_file("shader"), "Vulkan"},
       {spirv_file("kernels").substr(0, 2000), "truncated"},
       {newer, "needs SPIR-V 1.9"}}};
  for (const auto& [code, cause] : cases) {
    const std::string log = failure_log(module_desc(code), ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
    EXPECT_NE(log.find(cause), std::string::npos) << log;
  }
}

TEST_F(ZeDriver, RunsSyclsRangeWrapper) {
  constexpr std::size_t count = 100;
  const auto input = shared<float>(count);
  std::iota(input.begin(), input.end(), 0.0F);
  const std::array<void*, 3> captures{allocate(ZE_MEMORY_TYPE_DEVICE, input.size_bytes()),
                                      input.data(), input.data()};
  ze_kernel_handle_t wrapper = kernel("_ZTSN4sycl3_V16detail19__pf_kernel_wrapperI11vec_add_usmEE",
                                      module(module_desc(spirv_file("vec_add_usm"))));
  set_arguments(wrapper, count, captures);
  EXPECT_OK(zeKernelSetGroupSize(wrapper, 32, 1, 1));
  ze_command_list_handle_t commands = immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
  launch(commands, wrapper, 4);
  std::array<float, count> sums{};
  EXPECT_OK(zeCommandListAppendMemoryCopy(commands, sums.data(), captures[0], sizeof sums, nullptr,
                                          0, nullptr));
  for (std::size_t index = 0; index < count; ++index) ASSERT_EQ(sums[index], 2 * input[index]);
}

TEST_F(ZeDriver, PassesStructsAndVectors) {
  struct alignas(16) {
    char tag;
    alignas(16) std::array<float, 4> point;
    std::array<short, 3> counts;
  } sample{0, {0, 0, 1}, {0, 0, 20}};
  struct [[gnu::packed]] {
    char tag;
    std::int64_t value;
  } packed{0, 300};
  const auto out = shared<float>(1);
  ze_kernel_handle_t by_value = kernel("by_value");
  set_arguments(by_value, out.data(), sample, packed, std::array{0.0F, 0.0F, 0.0F, 4000.0F},
                std::uint8_t{5}, 2.0F);
  launch(immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS), by_value);
  EXPECT_EQ(out[0], 2 * 4326);
}

TEST_F(ZeDriver, GivesLocalMemoryAndKeepsTheRequiredGroupSize) {
  const auto in = shared<float>(16);
  const auto out = shared<float>(16);
  std::iota(in.begin(), in.end(), 0.0F);
  ze_kernel_handle_t reverse = kernel("reverse");
  set_arguments(reverse, in.data(), out.data());
  EXPECT_OK(zeKernelSetArgumentValue(reverse, 2, 8 * sizeof(float), nullptr));
  EXPECT_EQ(zeKernelSetGroupSize(reverse, 4, 1, 1), ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
  EXPECT_OK(zeKernelSetGroupSize(reverse, 8, 1, 1));
  std::array<char, 64> attributes{};
  char* text = attributes.data();
  std::uint32_t size = attributes.size();
  EXPECT_OK(zeKernelGetSourceAttributes(reverse, &size, &text));
  EXPECT_STREQ(text, "reqd_work_group_size(8,1,1)");
  launch(immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS), reverse, 2);
  EXPECT_EQ(out[0], 7);
  EXPECT_EQ(out[15], 8);
}

TEST_F(ZeDriver, ChecksArguments) {
  ze_kernel_handle_t add = kernel("add");
  const std::int64_t wide = std::int64_t{1} << 40;
  EXPECT_EQ(zeKernelSetArgumentValue(add, 1, sizeof wide, &wide),
            ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
  EXPECT_EQ(zeKernelSetArgumentValue(add, 2, sizeof wide, &wide),
            ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX);
  const ze_group_count_t groups{1, 1, 1};
  EXPECT_EQ(zeCommandListAppendLaunchKernel(list(), add, &groups, nullptr, 0, nullptr),
            ZE_RESULT_ERROR_INVALID_ARGUMENT);
  set_arguments(add, nullptr, 1);
  EXPECT_EQ(zeCommandListAppendLaunchKernel(list(1), add, &groups, nullptr, 0, nullptr),
            ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE);
}

TEST_F(ZeDriver, WidensANarrowIntegerWithZeros) {
  const auto data = shared<int>(1);
  ze_kernel_handle_t add = kernel("add");
  set_arguments(add, data.data(), -1);
  set_arguments(add, data.data(), std::uint8_t{200});
  launch(immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS), add);
  EXPECT_EQ(data[0], 200);
}

TEST_F(ZeDriver, CopiesAKernelsSettingsAtAppend) {
  const auto data = shared<int>(4);
  ze_kernel_handle_t add = kernel("add");
  ze_command_list_handle_t commands = list();
  set_arguments(add, data.data(), 1);
  launch(commands, add);
  set_arguments(add, data.data(), 2);
  EXPECT_OK(zeKernelSetGlobalOffsetExp(add, 2, 0, 0));
  EXPECT_OK(zeKernelSetGroupSize(add, 2, 1, 1));
  launch(commands, add);
  set_arguments(add, nullptr, 3);
  run(commands);
  EXPECT_EQ(std::vector(data.begin(), data.end()), (std::vector{1, 0, 2, 2}));
}

TEST_F(ZeDriver, ReadsAnIndirectLaunchsSizeWhenItRuns) {
  const auto data = shared<int>(3);
  const auto groups = shared<ze_group_count_t>(1);
  ze_kernel_handle_t add = kernel("add");
  set_arguments(add, data.data(), 1);
  ze_command_list_handle_t commands = list();
  EXPECT_OK(
      zeCommandListAppendLaunchKernelIndirect(commands, add, groups.data(), nullptr, 0, nullptr));
  groups[0] = {2, 1, 1};
  run(commands);
  EXPECT_EQ(std::vector(data.begin(), data.end()), (std::vector{1, 1, 0}));
}

TEST_F(ZeDriver, LaunchesNoMoreCooperativeGroupsThanItSuggests) {
  const auto data = shared<int>(1);
  ze_kernel_handle_t add = kernel("add");
  set_arguments(add, data.data(), 1);
  ze_group_count_t groups{0, 1, 1};
  EXPECT_OK(zeKernelSuggestMaxCooperativeGroupCount(add, &groups.groupCountX));
  ze_command_list_handle_t commands = immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
  EXPECT_OK(
      zeCommandListAppendLaunchCooperativeKernel(commands, add, &groups, nullptr, 0, nullptr));
  ++groups.groupCountX;
  EXPECT_EQ(zeCommandListAppendLaunchCooperativeKernel(commands, add, &groups, nullptr, 0, nullptr),
            ZE_RESULT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(data[0], 1);
}

TEST_F(ZeDriver, SuggestsAGroupThatDividesTheWork) {
  std::array<std::uint32_t, 3> group{};
  auto& [x, y, z] = group;
  EXPECT_OK(zeKernelSuggestGroupSize(kernel("add"), 1000, 7, 1, &x, &y, &z));
  EXPECT_GT(x, 1);
  EXPECT_EQ(1000 % x, 0);
  EXPECT_EQ(7 % y, 0);
  EXPECT_EQ(z, 1);
}

TEST_F(ZeDriver, ReachesDeviceMemoryThroughATable) {
  void* column = allocate(ZE_MEMORY_TYPE_DEVICE, sizeof(int));
  const auto table = shared<void*>(1);
  table[0] = column;
  const auto out = shared<int>(1);
  ze_kernel_handle_t follow = kernel("follow");
  set_arguments(follow, table.data(), out.data());
  EXPECT_OK(zeKernelSetIndirectAccess(follow, ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE));
  ze_command_list_handle_t commands = immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
  const int value = 17;
  EXPECT_OK(
      zeCommandListAppendMemoryCopy(commands, column, &value, sizeof value, nullptr, 0, nullptr));
  launch(commands, follow);
  EXPECT_EQ(out[0], value);
}

}  // namespace
