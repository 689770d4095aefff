// Level Zero's part of raw_driver.hpp.

#include "raw_level_zero.hpp"

#include <level_zero/ze_api.h>

#include <string_view>

#include "library.hpp"
#include "raw_driver.hpp"

namespace race {
namespace {

const Library& level_zero() {
  static const Library library{"libze_loader.so.1"};
  return library;
}

std::string spirv_of(const std::string& source) {
  std::array arguments{"ocloc", "compile", "-q", "-file", "k.cl", "-device", "tgllp", "-spv_only"};
  const char* text = source.c_str();
  const std::uint64_t size = source.size() + 1;
  std::uint32_t count = 0;
  char** outputs = nullptr;
  std::uint64_t* sizes = nullptr;
  char** names = nullptr;
  Library{"libocloc.so"}.call("oclocInvoke", unsigned{arguments.size()}, arguments.data(), 1U,
                              &text, &size, &arguments[4], 0U, nullptr, nullptr, nullptr, &count,
                              &outputs, &sizes, &names);
  for (std::uint32_t index = 0; index < count; ++index) {
    if (std::string_view(names[index]).ends_with(".spv")) return {outputs[index], sizes[index]};
  }
  throw std::runtime_error("ocloc made no SPIR-V");
}

void* build_add(const sk::Device& device) {
  const std::string spirv = spirv_of(add_source(device).code);
  const ze_module_desc_t code{ZE_STRUCTURE_TYPE_MODULE_DESC,
                              nullptr,
                              ZE_MODULE_FORMAT_IL_SPIRV,
                              spirv.size(),
                              reinterpret_cast<const std::uint8_t*>(spirv.data()),
                              "",
                              nullptr};
  const ze_kernel_desc_t name{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, "add"};
  void* module = nullptr;
  void* kernel = nullptr;
  const sk::NativeDevice native = device.native();
  level_zero().call("zeModuleCreate", native.context, native.device, &code, &module, nullptr);
  level_zero().call("zeKernelCreate", module, &name, &kernel);
  level_zero().call("zeKernelSetGroupSize", kernel, std::uint32_t{add_block}, 1U, 1U);
  return kernel;
}

}  // namespace

std::function<void()> level_zero_add(const sk::Device& device, std::array<void*, 3> arrays,
                                     std::uint32_t n) {
  auto* const kernel = static_cast<ze_kernel_handle_t>(build_add(device));
  auto* const list = static_cast<ze_command_list_handle_t>(device.queue().native());
  auto* const set =
      level_zero().find<decltype(zeKernelSetArgumentValue)>("zeKernelSetArgumentValue");
  auto* const launch = level_zero().find<decltype(zeCommandListAppendLaunchKernel)>(
      "zeCommandListAppendLaunchKernel");
  auto* const barrier =
      level_zero().find<decltype(zeCommandListAppendBarrier)>("zeCommandListAppendBarrier");
  return [=] {
    const auto check = [](ze_result_t result) {
      Library::check("a launch", static_cast<int>(result));
    };
    for (std::uint32_t index = 0; index < arrays.size(); ++index) {
      check(set(kernel, index, sizeof(void*), static_cast<const void*>(&arrays[index])));
    }
    check(set(kernel, arrays.size(), sizeof n, &n));
    const ze_group_count_t grid{static_cast<std::uint32_t>((n + add_block - 1) / add_block), 1, 1};
    check(launch(list, kernel, &grid, nullptr, 0, nullptr));
    check(barrier(list, nullptr, 0, nullptr));
  };
}

void level_zero_copy(const sk::Device& device, void* to, const void* from, std::size_t size) {
  void* const list = device.queue().native();
  level_zero().call("zeCommandListAppendMemoryCopy", list, to, from, size, nullptr, 0U, nullptr);
  device.queue().wait();
}

}  // namespace race
