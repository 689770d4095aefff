#include "backends/opencl/kernel.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "backends/opencl/memory.hpp"
#include "backends/pci.hpp"
#include "support/error.hpp"

namespace stoker::opencl {
namespace {

using backend::Operand;

// An empty buffer may start past the end of its allocation, so it is passed as null.
void* svm_pointer(const Operand& operand) {
  return operand.memory != nullptr && operand.size == 0 ? nullptr : pointer_of(operand);
}

KernelProperties read_kernel_properties(const Context& context, cl_kernel kernel) {
  const auto info = api().clGetKernelWorkGroupInfo;
  const auto size = [&](cl_kernel_work_group_info name) {
    return query<std::size_t>(info, kernel, context.device, name);
  };
  const std::size_t most = std::max<std::size_t>(1, size(CL_KERNEL_WORK_GROUP_SIZE));
  // NVIDIA's driver reports 256 for every kernel, yet runs larger groups where registers allow.
  const bool understates = context.properties.vendor_id == backend::nvidia_vendor_id;
  return {
      .simd_width = size(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
      .local_memory = query<cl_ulong>(info, kernel, context.device, CL_KERNEL_LOCAL_MEM_SIZE),
      .private_memory = query<cl_ulong>(info, kernel, context.device, CL_KERNEL_PRIVATE_MEM_SIZE),
      .max_group_size = understates ? context.properties.max_group_size : most,
      .suggested_group_size = std::min<std::size_t>(most, 256),
  };
}

}  // namespace

Kernel::Kernel(const Context& context, cl_program program, const Signature& signature)
    : program_(program),
      symbol_(signature.symbol),
      operation_("launch of " + signature.name),
      kernel_(create("loading " + signature.name, api().clCreateKernel, program, symbol_.c_str())),
      properties_(read_kernel_properties(context, kernel_.get())),
      had_pointer_(signature.parameters.size()) {}

cl_int Kernel::set_buffer(cl_uint index, cl_mem buffer) {
  return api().clSetKernelArg(kernel_.get(), index, sizeof(cl_mem), static_cast<void*>(&buffer));
}

cl_int Kernel::set_sub_buffer(cl_uint index, const Operand& operand, SubBuffers& sub_buffers) {
  return set_buffer(index, sub_buffers.emplace_back(index, sub_buffer(operand)).second.get());
}

cl_int Kernel::set_argument(cl_uint index, const Operand& operand, SubBuffers& sub_buffers) {
  const Api& cl = api();
  if (operand.kind == Operand::Kind::value) {
    return cl.clSetKernelArg(kernel_.get(), index, operand.value.size(), operand.value.data());
  }
  if (operand.kind == Operand::Kind::local) {
    return cl.clSetKernelArg(kernel_.get(), index, operand.size, nullptr);
  }
  if (void* address = svm_pointer(operand)) {
    return cl.clSetKernelArgSVMPointer(kernel_.get(), index, address);
  }
  if (operand.memory == nullptr || operand.size == 0) return set_buffer(index, nullptr);
  if (operand.offset == 0) return set_buffer(index, buffer_for_command(*operand.memory));
  return set_sub_buffer(index, operand, sub_buffers);
}

// Writing is undefined while a buffer and its sub-buffer are both in use, even in different places.
// So a part that starts at 0, which is otherwise passed as the buffer, becomes a sub-buffer too.
void Kernel::split_parents(std::span<const Operand> arguments, SubBuffers& sub_buffers) {
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    const Operand& first = arguments[index];
    if (first.memory == nullptr || first.offset != 0 || first.size == 0) continue;
    const bool has_later_part = std::ranges::any_of(sub_buffers, [&](const auto& part) {
      const Operand& later = arguments[part.first];
      return later.memory == first.memory && later.offset >= first.size;
    });
    if (has_later_part) check(set_sub_buffer(index, first, sub_buffers), operation_);
  }
}

// The driver deletes them on a thread of its own, perhaps as another of ours replaces the argument.
void Kernel::forget(const SubBuffers& sub_buffers) {
  for (const auto& [index, buffer] : sub_buffers) set_buffer(index, nullptr);
}

// Drivers remember a kernel's SVM pointers, whose memory may be gone by now. Not all of them can be
// told to forget a list of those, and NVIDIA's refuses a cl_mem where it once had one.
void Kernel::forget_svm_pointers(const backend::LaunchKernel& launch,
                                 std::span<const Operand> operands) {
  const bool has_indirect = !launch.indirect(operands).empty();
  is_stale_ |= std::exchange(had_indirect_, has_indirect) && !has_indirect;
  for (std::size_t index = 0; index < launch.argument_count; ++index) {
    const bool has_pointer = svm_pointer(operands[index]) != nullptr;
    is_stale_ |= had_pointer_[index] && !has_pointer;
    had_pointer_[index] = has_pointer;
  }
  if (!is_stale_) return;
  kernel_.reset(create(operation_, api().clCreateKernel, program_, symbol_.c_str()));
  is_stale_ = false;
}

void Kernel::declare_indirect(std::span<const Operand> operands) {
  std::vector<void*> addresses;
  for (const Operand& operand : operands) {
    void* address = operand.memory == nullptr ? operand.pointer : operand.memory->address(0);
    if (address != nullptr) addresses.push_back(address);
  }
  if (addresses.empty()) return;
  check(api().clSetKernelExecInfo(kernel_.get(), CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                  addresses.size() * sizeof(void*),
                                  static_cast<void*>(addresses.data())),
        operation_);
}

EventHandle Kernel::enqueue(cl_command_queue queue, const backend::LaunchKernel& launch,
                            std::span<const Operand> operands) {
  std::array<std::size_t, 3> global{};
  std::array<std::size_t, 3> block{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    block[axis] = launch.block[axis];
    global[axis] = launch.grid[axis] * block[axis];
  }
  const auto rank = static_cast<cl_uint>(std::max(launch.grid.rank(), launch.block.rank()));

  // The driver keeps a released buffer until the commands that use it are done.
  SubBuffers sub_buffers;
  const std::lock_guard lock(mutex_);
  forget_svm_pointers(launch, operands);
  declare_indirect(launch.indirect(operands));
  for (cl_uint index = 0; index < launch.argument_count; ++index) {
    const cl_int status = set_argument(index, operands[index], sub_buffers);
    if (status != CL_SUCCESS) fail_call(status, fmt::format("{}, argument {}", operation_, index));
  }
  if (!sub_buffers.empty()) split_parents(operands.first(launch.argument_count), sub_buffers);
  cl_event event = nullptr;
  const cl_int status =
      api().clEnqueueNDRangeKernel(queue, kernel_.get(), rank, nullptr, global.data(), block.data(),
                                   0, nullptr, launch.timestamps ? &event : nullptr);
  forget(sub_buffers);
  if (status == CL_OUT_OF_RESOURCES) {
    fail(ErrorCode::system,
         "{}: the OpenCL driver gave CL_OUT_OF_RESOURCES for a block of {}; try a smaller one",
         operation_, to_string(launch.block));
  }
  check(status, operation_);
  return EventHandle(event);
}

}  // namespace stoker::opencl
