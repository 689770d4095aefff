#include "backends/opencl/queue.hpp"

#include <cstring>
#include <functional>
#include <future>
#include <mutex>
#include <tuple>

#include "backends/opencl/kernel.hpp"
#include "backends/opencl/memory.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker::opencl {
namespace {

using backend::Operand;
using Operands = std::span<const Operand>;

// Runs `task` on a thread of the driver's, where it must not block.
void on_completion(cl_event event, std::function<void()> task) {
  using Task = std::function<void()>;
  auto owned = std::make_unique<Task>(std::move(task));
  const auto run = [](cl_event, cl_int, void* data) {
    (*std::unique_ptr<Task>(static_cast<Task*>(data)))();
  };
  check(api().clSetEventCallback(event, CL_COMPLETE, run, owned.get()), "watching an event");
  std::ignore = owned.release();
}

class Event final : public backend::Event {
 public:
  Event(const Context& context, EventHandle event) : context_(context), event_(std::move(event)) {}

  cl_event handle() const { return event_.get(); }

  bool done() override {
    cl_int state = CL_QUEUED;
    context_.check_work(api().clGetEventInfo(handle(), CL_EVENT_COMMAND_EXECUTION_STATUS,
                                             sizeof state, &state, nullptr));
    // The work has ended, so this is not the passing lack of memory that a query may meet.
    if (state == CL_OUT_OF_HOST_MEMORY) state = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (state < 0) context_.check_work(state);
    // Only a wait is a synchronisation point, after which the host sees what the work wrote.
    if (state == CL_COMPLETE) wait();
    return state == CL_COMPLETE;
  }

  void wait() override {
    cl_event event = handle();
    context_.check_work(api().clWaitForEvents(1, &event));
  }

  // Spinning would take a core from a CPU's kernels.
  bool wait_at_most(std::chrono::nanoseconds timeout) override {
    if (context_.properties.type != DeviceType::cpu) return backend::Event::wait_at_most(timeout);
    if (done()) return true;
    if (ending().wait_for(timeout) != std::future_status::ready) return done();
    wait();
    return true;
  }

  std::chrono::nanoseconds timestamp() override {
    cl_ulong end = 0;
    check(api().clGetEventProfilingInfo(handle(), CL_PROFILING_COMMAND_END, sizeof end, &end,
                                        nullptr),
          "timestamp (an adopted queue needs CL_QUEUE_PROFILING_ENABLE)");
    return std::chrono::nanoseconds(end);
  }

 private:
  std::shared_future<void> ending() {
    const std::lock_guard lock(mutex_);
    if (!ending_.valid()) {
      const auto ended = std::make_shared<std::promise<void>>();
      std::shared_future<void> future = ended->get_future();
      on_completion(handle(), [ended] { ended->set_value(); });
      ending_ = std::move(future);
    }
    return ending_;
  }

  const Context& context_;
  EventHandle event_;
  std::mutex mutex_;
  std::shared_future<void> ending_;
};

struct PendingTicks {
  // The queue waits for this, and has no other way to hear of a failure.
  void fetch() const {
    cl_int outcome = CL_OUT_OF_RESOURCES;
    ignoring_errors([&] {
      backend::insist([&] { write(); });
      outcome = CL_COMPLETE;
    });
    ignoring_errors([&] {
      backend::insist([&] { check(api().clSetUserEventStatus(fetched.get(), outcome), "event"); });
    });
  }

  void write() const {
    const auto info = api().clGetEventProfilingInfo;
    const auto start = query<cl_ulong>(info, kernel.get(), CL_PROFILING_COMMAND_START);
    const auto end = query<cl_ulong>(info, kernel.get(), CL_PROFILING_COMMAND_END);
    const backend::KernelTicks ticks{start, end, start, end};
    std::memcpy(mapped, &ticks, sizeof ticks);
  }

  MemoryHandle staging;
  EventHandle kernel;
  EventHandle fetched;
  void* mapped = nullptr;
};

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
    auto event = std::make_shared<Event>(context_, marker());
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
    EventHandle event =
        static_cast<Kernel*>(launch.kernel)->enqueue(queue_.get(), launch, operands);
    if (event) write_ticks(std::move(event), operands.back());
  }

  // Only the host can read an event's times, so the queue pauses while a callback fetches them.
  void write_ticks(EventHandle kernel, const Operand& record) {
    const Api& cl = api();
    const auto ticks = std::make_shared<PendingTicks>();
    ticks->staging.reset(create("timestamps", cl.clCreateBuffer, context_.context,
                                CL_MEM_ALLOC_HOST_PTR, record.size, nullptr));
    cl_mem staging = ticks->staging.get();
    ticks->kernel = std::move(kernel);
    ticks->fetched.reset(create("timestamps", cl.clCreateUserEvent, context_.context));
    ticks->mapped = create("timestamps", cl.clEnqueueMapBuffer, queue_.get(), staging, CL_FALSE,
                           CL_MAP_WRITE, 0, record.size, 0, nullptr, nullptr);
    on_completion(marker().get(), [ticks] { ticks->fetch(); });
    cl_event fetched = ticks->fetched.get();
    check(cl.clEnqueueUnmapMemObject(queue_.get(), staging, ticks->mapped, 1, &fetched, nullptr),
          "timestamps");
    const auto source = wrap_memory(context_, {.handle = staging}, record.size);
    check(enqueue_copy(record, {.kind = Operand::Kind::memory, .memory = source.get()}),
          "timestamps");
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
    check(address != nullptr
              ? api().clEnqueueSVMMemFill(queue_.get(), address, pattern.data(), pattern.size(),
                                          to.size, 0, nullptr, nullptr)
              : api().clEnqueueFillBuffer(queue_.get(), buffer_for_command(*to.memory),
                                          pattern.data(), pattern.size(), to.offset, to.size, 0,
                                          nullptr, nullptr),
          "fill");
  }

  void enqueue(const backend::Prefetch& prefetch, Operands operands) {
    if (pointer_of(operands[0]) != nullptr) return;  // Fine-grained SVM is always in reach.
    cl_mem buffer = buffer_for_command(*operands[0].memory);
    const cl_mem_migration_flags flags =
        prefetch.to == Location::host ? CL_MIGRATE_MEM_OBJECT_HOST : 0;
    check(api().clEnqueueMigrateMemObjects(queue_.get(), 1, &buffer, flags, 0, nullptr, nullptr),
          "prefetch");
  }

  void enqueue(const backend::Barrier& /*barrier*/, Operands /*operands*/) {}

  void enqueue(const backend::RunGraph& action, Operands /*operands*/) { action.graph->run(*this); }

  static void enqueue(const backend::Gemm& /*gemm*/, Operands /*operands*/) {
    fail(ErrorCode::unsupported, "matmul: the OpenCL back end has no vendor library");
  }

  const Context& context_;
  QueueHandle queue_;
  bool profiling_;
};

}  // namespace

std::unique_ptr<backend::Queue> make_queue(const Context& context, QueueHandle queue) {
  return std::make_unique<Queue>(context, std::move(queue));
}

}  // namespace stoker::opencl
