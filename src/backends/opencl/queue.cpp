#include "backends/opencl/queue.hpp"

#include <array>

#include "backends/opencl/event.hpp"
#include "backends/opencl/kernel.hpp"
#include "backends/opencl/memory.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker::opencl {
namespace {

using backend::Operand;
using Operands = std::span<const Operand>;

class Queue final : public backend::Queue {
 public:
  Queue(const Context& context, QueueHandle queue)
      : context_(context),
        queue_(std::move(queue)),
        profiling_((query<cl_command_queue_properties>(api().clGetCommandQueueInfo, queue_.get(),
                                                       CL_QUEUE_PROPERTIES) &
                    CL_QUEUE_PROFILING_ENABLE) != 0) {}

  void run(const backend::Command& command) override {
    context_.blaming_loss([&] {
      std::visit([&](const auto& action) { enqueue(action, command.operands); }, command.action);
      flush();
    });
  }

  void wait_for(const std::shared_ptr<backend::Event>& event) override {
    cl_event handle = static_cast<Event&>(*event).handle();
    context_.blaming_loss([&] {
      check(api().clEnqueueBarrierWithWaitList(queue_.get(), 1, &handle, nullptr), "wait_for");
    });
  }

  std::shared_ptr<backend::Event> record(bool /*timed*/) override {
    auto event = std::make_shared<Event>(context_, queue_, marker());
    flush();
    return event;
  }

  void finish() override {
    backend::insist([&] { context_.check_work(api().clFinish(queue_.get())); });
  }

  void* native() const override { return queue_.get(); }

 private:
  // Without this a driver may hold commands back, from other queues and from polling too.
  void flush() { check(api().clFlush(queue_.get()), "submit"); }

  void enqueue(const backend::LaunchKernel& launch, Operands operands) {
    if (launch.timestamps && !profiling_) {
      fail(ErrorCode::unsupported, "timestamps: the adopted queue lacks CL_QUEUE_PROFILING_ENABLE");
    }
    const EventHandle event =
        static_cast<Kernel*>(launch.kernel)->enqueue(queue_.get(), launch, operands);
    if (event) write_ticks(event.get(), operands.back());
  }

  // Only the host can read an event's times. The queue could pause behind a user event instead, but
  // until that is set, no thread may release any object of OpenCL's.
  void write_ticks(cl_event kernel, const Operand& record) {
    backend::insist([&] { context_.check_work(api().clWaitForEvents(1, &kernel)); });
    const auto time = [&](cl_profiling_info name) {
      return query<cl_ulong>(api().clGetEventProfilingInfo, kernel, name);
    };
    // The global and the context counts are the same.
    const std::array times{time(CL_PROFILING_COMMAND_START), time(CL_PROFILING_COMMAND_END)};
    fill(record, times.data(), sizeof times);
  }

  EventHandle marker() {
    cl_event event = nullptr;
    check(api().clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &event), "event");
    return EventHandle(event);
  }

  void enqueue(const backend::Copy& /*copy*/, Operands operands) {
    check(enqueue_copy(operands[0], operands[1]), "copy");
  }

  cl_int enqueue_copy(const Operand& to, const Operand& from) {
    const Api& cl = api();
    cl_command_queue queue = queue_.get();
    if (pointer_of(to) != nullptr && pointer_of(from) != nullptr) {
      return cl.clEnqueueSVMMemcpy(queue, CL_FALSE, pointer_of(to), pointer_of(from), to.size, 0,
                                   nullptr, nullptr);
    }
    if (from.memory == nullptr) {
      return cl.clEnqueueWriteBuffer(queue, buffer_for_command(*to.memory), CL_FALSE, to.offset,
                                     to.size, from.pointer, 0, nullptr, nullptr);
    }
    if (to.memory == nullptr) {
      return cl.clEnqueueReadBuffer(queue, buffer_for_command(*from.memory), CL_FALSE, from.offset,
                                    to.size, to.pointer, 0, nullptr, nullptr);
    }
    MemoryHandle view_of_svm;
    const auto buffer = [&](const Operand& operand) {
      void* start = operand.memory->address(0);
      if (start == nullptr) return buffer_for_command(*operand.memory);
      view_of_svm.reset(create("copy", cl.clCreateBuffer, context_.context, CL_MEM_USE_HOST_PTR,
                               operand.offset + operand.size, start));
      return view_of_svm.get();
    };
    return cl.clEnqueueCopyBuffer(queue, buffer(from), buffer(to), from.offset, to.offset, to.size,
                                  0, nullptr, nullptr);
  }

  void enqueue(const backend::Fill& /*fill*/, Operands operands) {
    const Operand& to = operands[0];
    // CPU drivers copy the pattern once for each repeat, so a longer one is faster.
    constexpr std::size_t longest_pattern = 128;
    std::string pattern = operands[1].value;
    void* address = pointer_of(to);
    const std::size_t start = address == nullptr ? to.offset : address_of(address);
    while (pattern.size() < longest_pattern && (start | to.size) % (2 * pattern.size()) == 0) {
      pattern += pattern;
    }
    fill(to, pattern.data(), pattern.size());
  }

  void fill(const Operand& to, const void* pattern, std::size_t size) {
    void* address = pointer_of(to);
    check(address != nullptr
              ? api().clEnqueueSVMMemFill(queue_.get(), address, pattern, size, to.size, 0, nullptr,
                                          nullptr)
              : api().clEnqueueFillBuffer(queue_.get(), buffer_for_command(*to.memory), pattern,
                                          size, to.offset, to.size, 0, nullptr, nullptr),
          "fill");
  }

  void enqueue(const backend::Prefetch& prefetch, Operands operands) {
    if (pointer_of(operands[0]) != nullptr) return;  // Fine-grained SVM is always in reach.
    const cl_mem_migration_flags flags =
        prefetch.to == Location::host ? CL_MIGRATE_MEM_OBJECT_HOST : 0;
    check(enqueue_migration(queue_.get(), *operands[0].memory, flags, nullptr), "prefetch");
  }

  void enqueue(const backend::Barrier& /*barrier*/, Operands /*operands*/) {}

  void enqueue(const backend::RunGraph& action, Operands /*operands*/) { action.graph->run(*this); }

  static void enqueue(const backend::Gemm& /*gemm*/, Operands /*operands*/) {
    fail(ErrorCode::unsupported, "matmul: the OpenCL back end has no vendor library");
  }

  const Context& context_;
  SharedQueue queue_;
  bool profiling_;
};

}  // namespace

std::unique_ptr<backend::Queue> make_queue(const Context& context, QueueHandle queue) {
  return std::make_unique<Queue>(context, std::move(queue));
}

}  // namespace stoker::opencl
