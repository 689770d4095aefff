#pragma once

#include "stoker/queue.hpp"

namespace stoker::runtime {

/// The runtime's way into and out of the public handles.
struct Access {
  static DeviceState& state(const Device& device) { return *device.state_; }
  static Marker& state(const Event& event) { return *event.marker_; }
  static Timeline& state(const Queue& queue) { return *queue.timeline_; }
  static ListState& state(const CommandList& list) { return *list.state_; }

  static const std::shared_ptr<Marker>& shared(const Event& event) {
    return event.marker_.shared();
  }
  static const std::shared_ptr<KernelState>& shared(const Kernel& kernel) {
    return kernel.state_.shared();
  }
  static const std::shared_ptr<Allocation>& shared(const Buffer& buffer) {
    return buffer.allocation_;
  }

  static Device device(DeviceState& state) { return Device(state); }

  template <class Handle, class State>
  static Handle handle(std::shared_ptr<State> state) {
    return Handle(std::move(state));
  }

  static Buffer buffer(std::shared_ptr<Allocation> allocation, std::size_t offset,
                       std::size_t size) {
    Buffer buffer;
    buffer.allocation_ = std::move(allocation);
    buffer.offset_ = offset;
    buffer.size_ = size;
    return buffer;
  }
};

}  // namespace stoker::runtime
