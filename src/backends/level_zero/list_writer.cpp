#include "backends/level_zero/list_writer.hpp"

#include "backends/level_zero/kernel.hpp"
#include "backends/level_zero/memory.hpp"
#include "support/error.hpp"

namespace stoker::level_zero {

void ListWriter::append(const backend::Command& command) {
  std::visit(
      [&]<class Action>(const Action& action) {
        if constexpr (std::is_same_v<Action, backend::Gemm> ||
                      std::is_same_v<Action, backend::RunGraph>) {
          fail(ErrorCode::unsupported, "a Level Zero command list cannot hold this command");
        } else {
          append(action, command.operands);
        }
      },
      command.action);
}

void ListWriter::barrier() {
  check(api().zeCommandListAppendBarrier(list_, nullptr, 0, nullptr), "barrier");
}

void ListWriter::signal(const PooledEvent& event) {
  check(api().zeCommandListAppendBarrier(list_, event->event.get(), 0, nullptr), "event");
}

void ListWriter::wait_for(const PooledEvent& event) {
  ze_event_handle_t handle = event->event.get();
  check(api().zeCommandListAppendBarrier(list_, nullptr, 1, &handle), "wait_for");
}

void ListWriter::reset(const PooledEvent& event) {
  check(api().zeCommandListAppendEventReset(list_, event->event.get()), "event");
}

void ListWriter::append(const backend::LaunchKernel& launch, Operands operands) {
  Kernel& kernel = *static_cast<Kernel*>(launch.kernel);
  if (!launch.timestamps) return kernel.append(list_, launch, operands, nullptr);

  // Being uncached keeps it out of the driver's own pools, so that it starts an allocation.
  if (!scratch_)
    scratch_ = allocate_memory(device_, sizeof(backend::KernelTicks), {.uncached = true});
  const PooledEvent event = device_.context.timestamp_events->take();
  ze_event_handle_t handle = event->event.get();
  kernel.append(list_, launch, operands, handle);
  events_in_use.push_back(event);
  write_timestamps(handle, pointer_of(operands.back()));
}

// Intel's drivers before December 2025 write a query's result to the start of the allocation,
// whatever address in it they are given.
void ListWriter::write_timestamps(ze_event_handle_t kernel, void* record) {
  static_assert(sizeof(ze_kernel_timestamp_result_t) == sizeof(backend::KernelTicks));
  void* const result = scratch_->address(0);
  ++commands_holding_memory;
  check(api().zeCommandListAppendQueryKernelTimestamps(list_, 1, &kernel, result, nullptr, nullptr,
                                                       1, &kernel),
        "timestamps");
  barrier();
  check(api().zeCommandListAppendMemoryCopy(list_, record, result, sizeof(backend::KernelTicks),
                                            nullptr, 0, nullptr),
        "timestamps");
  barrier();  // Before the next query, in an unordered list too.
}

void ListWriter::append(const backend::Copy& /*copy*/, Operands operands) {
  check(api().zeCommandListAppendMemoryCopy(list_, pointer_of(operands[0]), pointer_of(operands[1]),
                                            operands[0].size, nullptr, 0, nullptr),
        "copy");
}

void ListWriter::append(const backend::Fill& /*fill*/, Operands operands) {
  const std::string& pattern = operands[1].value;
  if (pattern.size() > 1) ++commands_holding_memory;
  check(api().zeCommandListAppendMemoryFill(list_, pointer_of(operands[0]), pattern.data(),
                                            pattern.size(), operands[0].size, nullptr, 0, nullptr),
        "fill");
}

void ListWriter::append(const backend::Prefetch& prefetch, Operands operands) {
  if (prefetch.to == Location::host) return;  // Level Zero prefetches only to the device.
  check(api().zeCommandListAppendMemoryPrefetch(list_, pointer_of(operands[0]), operands[0].size),
        "prefetch");
}

void ListWriter::append(const backend::Barrier& /*barrier*/, Operands operands) {
  if (operands.empty()) return barrier();
  std::vector<std::size_t> sizes;
  std::vector<const void*> starts;
  for (const backend::Operand& range : operands) {
    sizes.push_back(range.size);
    starts.push_back(pointer_of(range));
  }
  check(api().zeCommandListAppendMemoryRangesBarrier(
            list_, static_cast<std::uint32_t>(sizes.size()), sizes.data(), starts.data(), nullptr,
            0, nullptr),
        "barrier");
}

}  // namespace stoker::level_zero
