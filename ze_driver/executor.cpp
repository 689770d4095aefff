#include "executor.hpp"

#include <cstring>
#include <utility>

#include "strict.hpp"
#include "support/numbers.hpp"

namespace stoker::ze {
namespace {

using opencl::api;
using opencl::check;

// A fill repeats its own start, and this much of it stays in a core's cache.
constexpr std::size_t max_host_fill_step = 256 * kib;

template <class T>
T load(const char* bytes) {
  T value;
  std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
  return value;
}

void bind_arguments(Function& function, const std::string& arguments) {
  const std::string& bound = function.bound_arguments;
  cl_kernel kernel = function.kernel.get();
  for (cl_uint index = 0; index < function.slots.size(); ++index) {
    const auto [kind, offset, size] = function.slots[index];
    const char* value = &arguments[offset];
    // An address may have passed to a new allocation, so it is always set again.
    if (kind == ParameterKind::pointer) {
      check(api().clSetKernelArgSVMPointer(kernel, index, load<void*>(value)), "passing a pointer");
    } else if (!bound.empty() && std::memcmp(value, &bound[offset], size) == 0) {
      continue;
    } else if (kind == ParameterKind::local) {
      check(api().clSetKernelArg(kernel, index, load<std::size_t>(value), nullptr),
            "sizing local memory");
    } else {
      check(api().clSetKernelArg(kernel, index, size, value), "passing a value");
    }
  }
  function.bound_arguments = arguments;
}

bool may_reach(const Launch& launch, const Allocation& allocation) {
  ze_kernel_indirect_access_flags_t flag = ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;
  if (allocation.type() == ZE_MEMORY_TYPE_HOST) flag = ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST;
  if (allocation.type() == ZE_MEMORY_TYPE_DEVICE) flag = ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE;
  return allocation.is_resident() || (launch.indirect_access & flag) != 0;
}

std::chrono::nanoseconds time_of(const opencl::EventHandle& event, cl_profiling_info moment) {
  return std::chrono::nanoseconds(
      opencl::query<cl_ulong>(api().clGetEventProfilingInfo, event.get(), moment));
}

}  // namespace

cl_command_queue Executor::queue() {
  if (!drivers_usable()) refuse(ZE_RESULT_ERROR_DEVICE_LOST, "the process is exiting");
  if (!queue_) {
    queue_.reset(opencl::create("creating a queue", api().clCreateCommandQueue,
                                device_.driver().context(), device_.id(),
                                cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE}));
  }
  has_work_ = true;
  return queue_.get();
}

void Executor::launch(const Launch& launch, const ze_group_count_t& groups) {
  const Sizes global{launch.group[0] * groups.groupCountX, launch.group[1] * groups.groupCountY,
                     launch.group[2] * groups.groupCountZ};
  if (std::ranges::find(global, 0) != global.end()) return;
  cl_command_queue target = queue();
  Function& function = *launch.function;
  const std::lock_guard lock(function.mutex);
  bind_arguments(function, launch.arguments);
  if (is_strict()) open_arguments(launch);
  reach_indirectly(launch);
  cl_event event = nullptr;
  if (measuring_ && measured_launches_.empty()) first_enqueued_ = Clock::now();
  check(api().clEnqueueNDRangeKernel(target, function.kernel.get(), 3, launch.offset.data(),
                                     global.data(), launch.group.data(), 0, nullptr,
                                     measuring_ ? &event : nullptr),
        "launching a kernel");
  if (measuring_) measured_launches_.emplace_back(event);
}

// Structs by value count too, since SYCL passes its captured pointers in them.
void Executor::open_arguments(const Launch& launch) {
  for (const Function::Slot& slot : launch.function->slots) {
    for (std::size_t at = 0; at + sizeof(void*) <= slot.size; at += sizeof(void*)) {
      const auto address = load<std::uintptr_t>(&launch.arguments[slot.offset + at]);
      open(reinterpret_cast<void*>(address));
      // It may be the end of a range.
      open(reinterpret_cast<void*>(address - 1));
    }
  }
}

void Executor::reach_indirectly(const Launch& launch) {
  const Driver& driver = device_.driver();
  if (!is_strict() && driver.has_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)) return;
  std::vector<void*> pointers;
  for (const auto& allocation : all_allocations()) {
    if (!may_reach(launch, *allocation)) continue;
    if (allocation->is_svm_of(driver)) pointers.push_back(allocation->start());
    open(allocation);
  }
  if (pointers.empty()) return;
  check(api().clSetKernelExecInfo(launch.function->kernel.get(), CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                  pointers.size() * sizeof(void*),
                                  static_cast<void*>(pointers.data())),
        "listing the memory that a kernel reaches");
}

void Executor::copy(void* target, const void* source, std::size_t size) {
  if (size == 0 || target == source) return;
  open(target);
  open(source);
  if (device_.driver().has_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)) {
    wait();
    std::memmove(target, source, size);
    return;
  }
  check(api().clEnqueueSVMMemcpy(queue(), CL_FALSE, target, source, size, 0, nullptr, nullptr),
        "copying");
}

// OpenCL's own fill needs an aligned start and a whole number of patterns, and Level Zero's does
// not.
void Executor::fill(void* target, std::string_view pattern, std::size_t size) {
  const bool on_host = device_.driver().has_svm(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
  std::size_t step = std::min(pattern.size(), size);
  copy(target, pattern.data(), step);
  for (std::size_t done = step; done < size; done += step) {
    if (!on_host || done <= max_host_fill_step) step = done;
    copy(static_cast<std::byte*>(target) + done, target, std::min(step, size - done));
  }
}

void Executor::open(const void* address) {
  if (is_strict()) open(find_allocation(address));
}

void Executor::open(std::shared_ptr<Allocation> allocation) {
  if (!is_strict() || !allocation || (!opened_.empty() && opened_.back() == allocation)) return;
  opened_.emplace_back(std::move(allocation))->open();
}

void Executor::wait() {
  if (std::exchange(has_work_, false)) check(api().clFinish(queue_.get()), "running commands");
}

void Executor::finish() {
  wait();
  for (const auto& allocation : opened_) allocation->close();
  opened_.clear();
}

Interval Executor::end_measuring(Clock::time_point start) {
  measuring_ = false;
  wait();
  Interval interval{start, Clock::now()};
  if (!measured_launches_.empty()) {
    // The device's clock is tied to the host's at the moment of the first enqueue.
    const auto& first = measured_launches_.front();
    const Clock::time_point origin = first_enqueued_ - time_of(first, CL_PROFILING_COMMAND_QUEUED);
    interval.end = std::clamp(origin + time_of(measured_launches_.back(), CL_PROFILING_COMMAND_END),
                              start, interval.end);
    interval.start =
        std::clamp(origin + time_of(first, CL_PROFILING_COMMAND_START), start, interval.end);
    measured_launches_.clear();
  }
  finish();
  return interval;
}

}  // namespace stoker::ze
