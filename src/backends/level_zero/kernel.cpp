#include "backends/level_zero/kernel.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace stoker::level_zero {
namespace {

std::uint32_t narrow(std::size_t checked_size) { return static_cast<std::uint32_t>(checked_size); }

// Registers can make a kernel's limit less than the device's.
std::size_t largest_group(const Hardware& hardware, const ze_kernel_properties_t& kernel) {
  const std::size_t own = std::size_t{kernel.maxNumSubgroups} * kernel.maxSubgroupSize;
  const std::size_t any = hardware.properties.max_group_size;
  return own == 0 ? any : std::min(own, any);
}

// A driver moves all the memory of each kind named, even shared memory that the host is using.
ze_kernel_indirect_access_flags_t kinds_of(std::span<const backend::Operand> indirect) {
  ze_kernel_indirect_access_flags_t flags = 0;
  for (const backend::Operand& operand : indirect) {
    const auto may_be = [&](MemoryKind kind) {
      return operand.memory == nullptr || operand.memory->kind() == kind;
    };
    if (may_be(MemoryKind::device)) flags |= ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE;
    if (may_be(MemoryKind::host)) flags |= ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST;
    if (may_be(MemoryKind::shared)) flags |= ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;
  }
  return flags;
}

}  // namespace

Kernel::Kernel(const Hardware& hardware, ze_module_handle_t module, const Signature& signature)
    : operation_("launch of " + signature.name) {
  const std::string loading = "loading " + signature.name;
  auto description = described<ze_kernel_desc_t>(ZE_STRUCTURE_TYPE_KERNEL_DESC);
  description.pKernelName = signature.symbol.c_str();
  kernel_ = create<KernelHandle>(loading, api().zeKernelCreate, module, &description);

  auto found = described<ze_kernel_properties_t>(ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
  check(api().zeKernelGetProperties(kernel_.get(), &found), loading);
  // A size with many divisors, and large enough that the driver's choice is not bound by it.
  constexpr std::uint32_t plenty = 1 << 24;
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;
  if (!signature.required_block) {
    check(api().zeKernelSuggestGroupSize(kernel_.get(), plenty, 1, 1, &x, &y, &z), loading);
  }
  const std::size_t most = largest_group(hardware, found);
  properties_ = {.simd_width = found.maxSubgroupSize,
                 .local_memory = found.localMemSize,
                 .private_memory = std::size_t{found.privateMemSize} + found.spillMemSize,
                 .max_group_size = most,
                 .suggested_group_size = std::max<std::size_t>(1, std::min<std::size_t>(x, most))};
}

void Kernel::configure(const Extent& block, ze_kernel_indirect_access_flags_t indirect) {
  if (block != block_) {
    block_ = {};  // A driver may keep a size that it refuses.
    check(api().zeKernelSetGroupSize(kernel_.get(), narrow(block[0]), narrow(block[1]),
                                     narrow(block[2])),
          operation_);
    block_ = block;
  }
  if (indirect != indirect_) {
    check(api().zeKernelSetIndirectAccess(kernel_.get(), indirect), operation_);
    indirect_ = indirect;
  }
}

ze_result_t Kernel::set_argument(std::uint32_t index, const backend::Operand& operand) {
  using Kind = backend::Operand::Kind;
  const auto set = [&](std::size_t size, const void* value) {
    return api().zeKernelSetArgumentValue(kernel_.get(), index, size, value);
  };
  if (operand.kind == Kind::value) return set(operand.value.size(), operand.value.data());
  if (operand.kind == Kind::local) return set(operand.size, nullptr);
  // An empty buffer may start past the end of its allocation, which drivers refuse.
  void* address = operand.kind == Kind::memory && operand.size == 0 ? nullptr : pointer_of(operand);
  return set(sizeof address, address == nullptr ? nullptr : static_cast<void*>(&address));
}

void Kernel::check_cooperative(const Extent& grid) {
  std::uint32_t most = 0;
  check(api().zeKernelSuggestMaxCooperativeGroupCount(kernel_.get(), &most), operation_);
  if (grid.volume() <= most) return;
  bad_input("{}: {} groups cannot all run at once; the most is {}", operation_, grid.volume(),
            most);
}

void Kernel::append(ze_command_list_handle_t list, const backend::LaunchKernel& launch,
                    std::span<const backend::Operand> operands, ze_event_handle_t signal) {
  const std::lock_guard lock(mutex_);
  configure(launch.block, kinds_of(launch.indirect(operands)));
  for (std::uint32_t index = 0; index < launch.argument_count; ++index) {
    const ze_result_t result = set_argument(index, operands[index]);
    if (result != ZE_RESULT_SUCCESS) {
      fail_call(result, fmt::format("{}, argument {}", operation_, index));
    }
  }
  if (launch.cooperative) check_cooperative(launch.grid);
  const ze_group_count_t grid{narrow(launch.grid[0]), narrow(launch.grid[1]),
                              narrow(launch.grid[2])};
  const auto append_launch = launch.cooperative ? api().zeCommandListAppendLaunchCooperativeKernel
                                                : api().zeCommandListAppendLaunchKernel;
  check(append_launch(list, kernel_.get(), &grid, signal, 0, nullptr), operation_);
}

}  // namespace stoker::level_zero
