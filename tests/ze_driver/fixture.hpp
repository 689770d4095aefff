#pragma once

#include <gtest/gtest.h>
#include <level_zero/ze_api.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#define EXPECT_OK(call) EXPECT_EQ(call, ZE_RESULT_SUCCESS)

inline constexpr std::uint64_t forever = UINT64_MAX;

bool in_strict_mode();

/// A zeroed structure with its type set.
template <class T>
T described(ze_structure_type_t type) {
  T value{};  // NOLINT(bugprone-invalid-enum-default-initialization): as the API expects.
  value.stype = type;
  return value;
}

std::string spirv_file(const std::string& name);
ze_module_desc_t module_desc(const std::string& code,
                             ze_module_format_t format = ZE_MODULE_FORMAT_IL_SPIRV);

/// The driver's first device and a context. What its methods make is destroyed after the test.
class ZeDriver : public testing::Test {
 protected:
  ZeDriver();
  ~ZeDriver() override;

  ze_device_properties_t properties(
      ze_structure_type_t type = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES) const;

  void* allocate(ze_memory_type_t type, std::size_t size, std::size_t alignment = 0);
  /// Zeroed shared memory.
  template <class T>
  std::span<T> shared(std::size_t count) {
    const std::span items(static_cast<T*>(allocate(ZE_MEMORY_TYPE_SHARED, count * sizeof(T))),
                          count);
    std::ranges::fill(items, T{});
    return items;
  }

  ze_module_handle_t module(const ze_module_desc_t& desc);
  /// From kernels.spv, unless a module is given.
  ze_kernel_handle_t kernel(const char* name, ze_module_handle_t from = nullptr);
  template <class... Values>
  static void set_arguments(ze_kernel_handle_t kernel, const Values&... values) {
    std::uint32_t index = 0;
    const auto set = [&](std::size_t size, const void* value) {
      EXPECT_OK(zeKernelSetArgumentValue(kernel, index++, size, value));
    };
    // NOLINTNEXTLINE(bugprone-sizeof-expression, bugprone-multi-level-implicit-pointer-conversion)
    (set(sizeof values, &values), ...);
  }
  static void launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                     std::uint32_t groups = 1, ze_event_handle_t signal = nullptr);

  ze_command_queue_handle_t queue(std::uint32_t ordinal = 0);
  ze_command_list_handle_t list(std::uint32_t ordinal = 0);
  ze_command_list_handle_t immediate_list(
      ze_command_queue_mode_t mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
  ze_event_handle_t event(ze_event_pool_flags_t flags = 0);
  ze_fence_handle_t fence(ze_command_queue_handle_t queue);

  /// Closes a regular list, runs it and waits.
  void run(ze_command_list_handle_t list);
  /// Waits for an immediate list.
  void finish(ze_command_list_handle_t list);

  ze_driver_handle_t driver_ = nullptr;
  ze_device_handle_t device_ = nullptr;
  ze_context_handle_t context_ = nullptr;

 private:
  template <class Handle>
  Handle own(Handle handle, ze_result_t (*destroy)(Handle));

  std::vector<std::function<ze_result_t()>> clean_up_;
  ze_module_handle_t kernels_ = nullptr;
};
