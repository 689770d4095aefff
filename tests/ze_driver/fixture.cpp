#include "fixture.hpp"

#include <dlfcn.h>

#include <fstream>

#include <sstream>

bool in_strict_mode() {
  const char* value = std::getenv("STOKER_ZE_STRICT");
  return value != nullptr && std::string_view(value) == "1";
}

std::string spirv_file(const std::string& name) {
  std::ostringstream bytes;
  bytes << std::ifstream(STOKER_FIXTURES "/" + name + ".spv", std::ios::binary).rdbuf();
  return bytes.str();
}

ze_module_desc_t module_desc(const std::string& code, ze_module_format_t format) {
  auto desc = described<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
  desc.format = format;
  desc.inputSize = code.size();
  desc.pInputModule = reinterpret_cast<const std::uint8_t*>(code.data());
  return desc;
}

template <class Handle>
Handle ZeDriver::own(Handle handle, ze_result_t (*destroy)(Handle)) {
  clean_up_.emplace_back([=] { return destroy(handle); });
  return handle;
}

ZeDriver::ZeDriver() {
  std::uint32_t one = 1;
  EXPECT_OK(zeDriverGet(&one, &driver_));
  EXPECT_OK(zeDeviceGet(driver_, &one, &device_));
  const auto desc = described<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
  EXPECT_OK(zeContextCreate(driver_, &desc, &context_));
  own(context_, zeContextDestroy);
}

ZeDriver::~ZeDriver() {
  for (; !clean_up_.empty(); clean_up_.pop_back()) EXPECT_OK(clean_up_.back()());
}

ze_device_properties_t ZeDriver::properties(ze_structure_type_t type) const {
  auto result = described<ze_device_properties_t>(type);
  EXPECT_OK(zeDeviceGetProperties(device_, &result));
  return result;
}

void* ZeDriver::allocate(ze_memory_type_t type, std::size_t size, std::size_t alignment) {
  const auto device =
      described<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  const auto host = described<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  void* pointer = nullptr;
  if (type == ZE_MEMORY_TYPE_DEVICE) {
    EXPECT_OK(zeMemAllocDevice(context_, &device, size, alignment, device_, &pointer));
  } else if (type == ZE_MEMORY_TYPE_HOST) {
    EXPECT_OK(zeMemAllocHost(context_, &host, size, alignment, &pointer));
  } else {
    EXPECT_OK(zeMemAllocShared(context_, &device, &host, size, alignment, device_, &pointer));
  }
  clean_up_.emplace_back([this, pointer] { return zeMemFree(context_, pointer); });
  return pointer;
}

ze_module_handle_t ZeDriver::module(const ze_module_desc_t& desc) {
  ze_module_handle_t handle = nullptr;
  EXPECT_OK(zeModuleCreate(context_, device_, &desc, &handle, nullptr));
  return own(handle, zeModuleDestroy);
}

ze_kernel_handle_t ZeDriver::kernel(const char* name, ze_module_handle_t from) {
  if (from == nullptr && kernels_ == nullptr) kernels_ = module(module_desc(spirv_file("kernels")));
  auto desc = described<ze_kernel_desc_t>(ZE_STRUCTURE_TYPE_KERNEL_DESC);
  desc.pKernelName = name;
  ze_kernel_handle_t handle = nullptr;
  EXPECT_OK(zeKernelCreate(from != nullptr ? from : kernels_, &desc, &handle));
  return own(handle, zeKernelDestroy);
}

void ZeDriver::launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                      std::uint32_t groups, ze_event_handle_t signal) {
  const ze_group_count_t count{groups, 1, 1};
  EXPECT_OK(zeCommandListAppendLaunchKernel(list, kernel, &count, signal, 0, nullptr));
}

ze_command_queue_handle_t ZeDriver::queue(std::uint32_t ordinal) {
  auto desc = described<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  desc.ordinal = ordinal;
  ze_command_queue_handle_t handle = nullptr;
  EXPECT_OK(zeCommandQueueCreate(context_, device_, &desc, &handle));
  return own(handle, zeCommandQueueDestroy);
}

ze_command_list_handle_t ZeDriver::list(std::uint32_t ordinal) {
  auto desc = described<ze_command_list_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC);
  desc.commandQueueGroupOrdinal = ordinal;
  ze_command_list_handle_t handle = nullptr;
  EXPECT_OK(zeCommandListCreate(context_, device_, &desc, &handle));
  return own(handle, zeCommandListDestroy);
}

ze_command_list_handle_t ZeDriver::immediate_list(ze_command_queue_mode_t mode) {
  auto desc = described<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  desc.mode = mode;
  ze_command_list_handle_t handle = nullptr;
  EXPECT_OK(zeCommandListCreateImmediate(context_, device_, &desc, &handle));
  // The current loader's handle check takes a new immediate list for a closed one.
  EXPECT_OK(zeCommandListReset(handle));
  return own(handle, zeCommandListDestroy);
}

ze_event_handle_t ZeDriver::event(ze_event_pool_flags_t flags) {
  auto pool_desc = described<ze_event_pool_desc_t>(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
  pool_desc.flags = flags | ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
  pool_desc.count = 1;
  ze_event_pool_handle_t pool = nullptr;
  EXPECT_OK(zeEventPoolCreate(context_, &pool_desc, 0, nullptr, &pool));
  auto desc = described<ze_event_desc_t>(ZE_STRUCTURE_TYPE_EVENT_DESC);
  desc.signal = desc.wait = ZE_EVENT_SCOPE_FLAG_HOST;
  ze_event_handle_t handle = nullptr;
  EXPECT_OK(zeEventCreate(own(pool, zeEventPoolDestroy), &desc, &handle));
  return own(handle, zeEventDestroy);
}

ze_fence_handle_t ZeDriver::fence(ze_command_queue_handle_t queue) {
  const auto desc = described<ze_fence_desc_t>(ZE_STRUCTURE_TYPE_FENCE_DESC);
  ze_fence_handle_t handle = nullptr;
  EXPECT_OK(zeFenceCreate(queue, &desc, &handle));
  return own(handle, zeFenceDestroy);
}

void ZeDriver::run(ze_command_list_handle_t list) {
  ze_command_queue_handle_t target = queue();
  EXPECT_OK(zeCommandListClose(list));
  EXPECT_OK(zeCommandQueueExecuteCommandLists(target, 1, &list, nullptr));
  EXPECT_OK(zeCommandQueueSynchronize(target, forever));
}

void ZeDriver::finish(ze_command_list_handle_t list) {
  ze_event_handle_t done = event();
  EXPECT_OK(zeCommandListAppendBarrier(list, done, 0, nullptr));
  EXPECT_OK(zeEventHostSynchronize(done, forever));
}

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  // A forked child has none of the driver's threads.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const bool lacks_loader = std::getenv("STOKER_TEST_CURRENT_LOADER") != nullptr &&
                            dlsym(RTLD_DEFAULT, "zeInitDrivers") == nullptr;
  if (!lacks_loader && zeInit(ZE_INIT_FLAG_GPU_ONLY) == ZE_RESULT_SUCCESS) return RUN_ALL_TESTS();
  std::printf("%s is missing; run scripts/ze-runtimes\n",
              lacks_loader ? "The current loader" : "An OpenCL runtime that takes SPIR-V");
  const char* ci = std::getenv("CI");
  constexpr int skipped = 77;
  return ci != nullptr && std::string_view(ci) == "true" ? EXIT_FAILURE : skipped;
}
