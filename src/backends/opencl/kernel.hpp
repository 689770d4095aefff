#pragma once

#include <mutex>

#include "backends/backend.hpp"
#include "backends/opencl/context.hpp"

namespace stoker::opencl {

class Kernel final : public backend::Kernel {
 public:
  Kernel(const Context& context, cl_program program, const Signature& signature);

  KernelProperties properties() const override { return properties_; }

  /// Returns the launch's event if it has timestamps.
  EventHandle enqueue(cl_command_queue queue, const backend::LaunchKernel& launch,
                      std::span<const backend::Operand> operands);

 private:
  /// Those of one launch, each with the index of its argument.
  using SubBuffers = std::vector<std::pair<cl_uint, MemoryHandle>>;

  cl_int set_buffer(cl_uint index, cl_mem buffer);
  cl_int set_sub_buffer(cl_uint index, const backend::Operand& operand, SubBuffers& sub_buffers);
  cl_int set_argument(cl_uint index, const backend::Operand& operand, SubBuffers& sub_buffers);
  void split_parents(std::span<const backend::Operand> arguments, SubBuffers& sub_buffers);
  void forget(const SubBuffers& sub_buffers);
  void forget_svm_pointers(const backend::LaunchKernel& launch,
                           std::span<const backend::Operand> operands);
  void declare_indirect(std::span<const backend::Operand> operands);

  cl_program program_;
  std::string symbol_;
  std::string operation_;
  KernelHandle kernel_;
  KernelProperties properties_;
  // A cl_kernel holds its arguments, so setting them and enqueueing must be one step.
  std::mutex mutex_;
  std::vector<bool> had_pointer_;
  bool had_indirect_ = false;
  bool is_stale_ = false;
};

}  // namespace stoker::opencl
