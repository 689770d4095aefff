// PoCL's own POCL_AFFINITY ignores the CPUs that the process was given, and a library cannot safely
// set a variable. So its threads are asked to pin themselves, by a native kernel for each.

#include "backends/opencl/pinning.hpp"

#include <sched.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <tuple>

#include "support/process.hpp"

namespace stoker::opencl {
namespace {

class Meeting {
 public:
  explicit Meeting(int threads) : threads_(threads) {}

  // Each thread stays until all have come, so none takes two turns.
  void attend() {
    cpu_set_t allowed;
    const bool is_free = std::this_thread::get_id() != caller_ &&
                         sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
                         CPU_COUNT(&allowed) == threads_;
    std::unique_lock lock(mutex_);
    int turn = arrived_++;
    is_off_ |= !is_free;
    if (is_over()) over_.notify_all();
    if (!over_.wait_for(lock, std::chrono::milliseconds(100), [&] { return is_over(); })) {
      is_off_ = true;
    }
    if (is_off_) return;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &allowed) && turn-- != 0) CPU_CLR(cpu, &allowed);
    }
    sched_setaffinity(0, sizeof allowed, &allowed);
  }

 private:
  bool is_over() const { return is_off_ || arrived_ == threads_; }

  const int threads_;
  const std::thread::id caller_ = std::this_thread::get_id();
  std::mutex mutex_;
  std::condition_variable over_;
  int arrived_ = 0;
  bool is_off_ = false;
};

}  // namespace

void pin_pocl_threads(const Context& context) {
  const auto info = api().clGetDeviceInfo;
  const auto threads = static_cast<int>(context.properties.compute_units);
  if (context.properties.type != DeviceType::cpu || threads < 2 || !is_pocl(context.device) ||
      !environment("POCL_AFFINITY").empty() ||
      (query<cl_bitfield>(info, context.device, CL_DEVICE_EXECUTION_CAPABILITIES) &
       CL_EXEC_NATIVE_KERNEL) == 0) {
    return;
  }
  const QueueHandle queue(create("opening the device", api().clCreateCommandQueue, context.context,
                                 context.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
  const auto meeting = std::make_shared<Meeting>(threads);
  // The driver passes on a copy of the bytes that it is given, which here are one pointer.
  using Share = std::shared_ptr<Meeting>;
  const auto attend = [](void* copy) {
    (*std::unique_ptr<Share>(static_cast<Share*>(*static_cast<void**>(copy))))->attend();
  };
  for (int thread = 0; thread < threads; ++thread) {
    auto share = std::make_unique<Share>(meeting);
    void* address = share.get();
    check(api().clEnqueueNativeKernel(queue.get(), attend, static_cast<void*>(&address),
                                      sizeof address, 0, nullptr, nullptr, 0, nullptr, nullptr),
          "opening the device");
    std::ignore = share.release();
  }
  backend::insist([&] { check(api().clFinish(queue.get()), "opening the device"); });
}

}  // namespace stoker::opencl
