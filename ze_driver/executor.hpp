#pragma once

#include "clock.hpp"
#include "kernel.hpp"
#include "memory.hpp"

namespace stoker::ze {

/// Does the work of commands, in order, on one thread and one OpenCL queue.
class Executor {
 public:
  explicit Executor(const Device& device) : device_(device) {}

  void launch(const Launch& launch, const ze_group_count_t& groups);
  void copy(void* target, const void* source, std::size_t size);
  void fill(void* target, std::string_view pattern, std::size_t size);

  template <class T>
  T read(const T* source) {
    T value{};
    copy(&value, source, sizeof value);
    wait();
    return value;
  }

  template <class T>
  void write(void* target, const T& value) {
    copy(target, &value, sizeof value);
    wait();
  }

  /// Ends all work so far, and closes the device memory that strict mode opened for it.
  void finish();

  /// Runs `work` alone and to its end. Launches are timed by the device.
  template <class Work>
  Interval measure(Work work) {
    finish();
    measuring_ = true;
    const Clock::time_point start = Clock::now();
    work();
    return end_measuring(start);
  }

 private:
  cl_command_queue queue();
  void wait();
  void open(const void* address);
  void open(std::shared_ptr<Allocation> allocation);
  void reach_indirectly(const Launch& launch);
  void open_arguments(const Launch& launch);
  Interval end_measuring(Clock::time_point start);

  const Device& device_;
  opencl::QueueHandle queue_;
  bool has_work_ = false;
  std::vector<std::shared_ptr<Allocation>> opened_;
  bool measuring_ = false;
  std::vector<opencl::EventHandle> measured_launches_;
  Clock::time_point first_enqueued_;
};

}  // namespace stoker::ze
