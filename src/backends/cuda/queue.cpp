#include "backends/cuda/queue.hpp"

#include <cmath>
#include <optional>

#include "backends/cuda/kernel_call.hpp"

namespace stoker::cuda {
namespace {

using Operands = std::span<const backend::Operand>;

class Event final : public backend::Event {
 public:
  Event(Context& context, bool timed) : context_(context) {
    CUevent event = nullptr;
    check(api().cuEventCreate(&event, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING), "event");
    event_ = EventHandle(event, {&context});
  }

  CUevent handle() const { return event_.get(); }

  bool done() override {
    const CurrentContext current(context_);
    const RelaxedCapture relaxed;
    const CUresult status = api().cuEventQuery(handle());
    if (status == CUDA_ERROR_NOT_READY) return false;
    check(status, "wait");
    return true;
  }

  void wait() override {
    const CurrentContext current(context_);
    const RelaxedCapture relaxed;
    check(api().cuEventSynchronize(handle()), "wait");
  }

  std::chrono::nanoseconds timestamp() override {
    // Within this many milliseconds of the origin, a float still resolves 32 ns.
    constexpr float precise_range = 500;
    const CurrentContext current(context_);
    const RelaxedCapture relaxed;
    const std::lock_guard lock(context_.clock_mutex);
    if (timestamp_) return *timestamp_;
    if (!context_.clock_origin) context_.clock_origin = event_;
    float elapsed = 0;
    check(api().cuEventElapsedTime(&elapsed, context_.clock_origin.get(), handle()), "timestamp");
    timestamp_ = context_.clock_origin_time + std::chrono::nanoseconds(std::llround(elapsed * 1e6));
    if (std::abs(elapsed) > precise_range) {
      context_.clock_origin = event_;
      context_.clock_origin_time = *timestamp_;
    }
    return *timestamp_;
  }

 private:
  Context& context_;
  std::shared_ptr<CUevent_st> event_;
  std::optional<std::chrono::nanoseconds> timestamp_;
};

class Queue final : public backend::Queue {
 public:
  Queue(Context& context, CUstream stream, StreamHandle owner)
      : context_(context), stream_(stream), owner_(std::move(owner)) {}

  void run(const backend::Command& command) override {
    const CurrentContext current(context_);
    const auto* const launch = std::get_if<backend::LaunchKernel>(&command.action);
    if (launch != nullptr && !launch->timestamps) {
      return KernelCall(*launch, command.operands).launch(context_, stream_);
    }
    std::visit([&](const auto& action) { enqueue(action, command.operands); }, command.action);
  }

  void wait_for(const std::shared_ptr<backend::Event>& event) override {
    const CurrentContext current(context_);
    check(api().cuStreamWaitEvent(stream_, static_cast<Event&>(*event).handle(), 0), "wait_for");
  }

  std::shared_ptr<backend::Event> record(bool timed) override {
    const CurrentContext current(context_);
    auto event = std::make_shared<Event>(context_, timed);
    check(api().cuEventRecord(event->handle(), stream_), "event");
    return event;
  }

  void finish() override {
    backend::insist([&] {
      const CurrentContext current(context_);
      const RelaxedCapture relaxed;
      check(api().cuStreamSynchronize(stream_), "wait");
    });
  }

  void* native() const override { return stream_; }

 private:
  /// One with timestamps. run() makes the others itself, which spares them two frames.
  void enqueue(const backend::LaunchKernel& launch, Operands operands) {
    for (const auto& step : context_.stamp_kernel.get(context_).around(launch, operands)) run(step);
  }

  void enqueue(const backend::Copy& /*copy*/, Operands operands) {
    check(api().cuMemcpyAsync(device_pointer(pointer_of(operands[0])),
                              device_pointer(pointer_of(operands[1])), operands[0].size, stream_),
          "copy");
  }

  void enqueue(const backend::Fill& /*fill*/, Operands operands) {
    const CUdeviceptr to = device_pointer(pointer_of(operands[0]));
    const std::size_t width = operands[1].value.size();
    const std::size_t count = operands[0].size / width;
    const std::uint32_t value = fill_value(operands[1]);
    if (width == 1) {
      check(api().cuMemsetD8Async(to, static_cast<std::uint8_t>(value), count, stream_), "fill");
    } else if (width == 2) {
      check(api().cuMemsetD16Async(to, static_cast<std::uint16_t>(value), count, stream_), "fill");
    } else {
      check(api().cuMemsetD32Async(to, value, count, stream_), "fill");
    }
  }

  void enqueue(const backend::Prefetch& prefetch, Operands operands) {
    if (attribute(context_.device, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) == 0) return;
    const CUdevice to = prefetch.to == Location::host ? CU_DEVICE_CPU : context_.device;
    check(api().cuMemPrefetchAsync(device_pointer(pointer_of(operands[0])), operands[0].size, to,
                                   stream_),
          "prefetch");
  }

  void enqueue(const backend::Barrier& /*barrier*/, Operands /*operands*/) {}

  void enqueue(const backend::Gemm& gemm, Operands operands) {
    context_.cublas.gemm(stream_, gemm, operands);
  }

  void enqueue(const backend::RunGraph& action, Operands /*operands*/) { action.graph->run(*this); }

  Context& context_;
  CUstream stream_;
  StreamHandle owner_;
};

}  // namespace

StreamHandle create_stream(const Context& context) {
  const CurrentContext current(context);
  CUstream stream = nullptr;
  check(api().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "creating a queue");
  return {stream, {&context}};
}

std::unique_ptr<backend::Queue> make_queue(Context& context) {
  StreamHandle owner = create_stream(context);
  CUstream stream = owner.get();
  return std::make_unique<Queue>(context, stream, std::move(owner));
}

std::unique_ptr<backend::Queue> wrap_stream(Context& context, CUstream stream) {
  if (stream == CU_STREAM_PER_THREAD) {
    bad_input("adopt_queue: the per-thread stream differs in each thread; pass a stream you made");
  }
  const CurrentContext current(context);
  CUcontext owner = nullptr;
  check(api().cuStreamGetCtx(stream, &owner), "adopt_queue");
  if (owner != context.handle) {
    bad_input("adopt_queue: the stream is of another context or device; use adopt_context first");
  }
  return std::make_unique<Queue>(context, stream, nullptr);
}

std::shared_ptr<backend::Event> record_all_streams(Context& context) {
  const CurrentContext current(context);
  if (api().cuCtxRecordEvent == nullptr) {
    check(api().cuCtxSynchronize(), "wait");
    return nullptr;
  }
  auto event = std::make_shared<Event>(context, false);
  check(api().cuCtxRecordEvent(context.handle, event->handle()), "event");
  return event;
}

}  // namespace stoker::cuda
