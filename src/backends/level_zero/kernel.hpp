#pragma once

#include <mutex>

#include "backends/backend.hpp"
#include "backends/level_zero/hardware.hpp"

namespace stoker::level_zero {

class Kernel final : public backend::Kernel {
 public:
  Kernel(const Hardware& hardware, ze_module_handle_t module, const Signature& signature);

  KernelProperties properties() const override { return properties_; }

  /// `signal` may be null.
  void append(ze_command_list_handle_t list, const backend::LaunchKernel& launch,
              std::span<const backend::Operand> operands, ze_event_handle_t signal);

 private:
  void configure(const Extent& block, ze_kernel_indirect_access_flags_t indirect);
  ze_result_t set_argument(std::uint32_t index, const backend::Operand& operand);
  void check_cooperative(const Extent& grid);

  std::string operation_;
  KernelHandle kernel_;
  KernelProperties properties_;
  // A kernel holds its arguments, so setting them and appending must be one step.
  std::mutex mutex_;
  Extent block_;
  ze_kernel_indirect_access_flags_t indirect_ = 0;
};

}  // namespace stoker::level_zero
