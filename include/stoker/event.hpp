#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "stoker/handle.hpp"

namespace stoker {

namespace runtime {
class Marker;
struct Access;
}  // namespace runtime

#pragma GCC visibility push(default)

/// A point in a queue, done when all the work before it is. Any queue of any device can wait for
/// it. Copies share the event.
class Event {
 public:
  bool done() const;
  void wait() const;
  /// Throws an Error with the code `timed_out` if the event is not done in time.
  void wait(std::chrono::nanoseconds timeout) const;

  /// Waits, and returns when the event happened on its device's clock, whose zero is arbitrary.
  std::chrono::nanoseconds timestamp() const;

  /// Runs `callback` on Stoker's callback thread once the event is done or has failed. Callbacks
  /// run one at a time. They may submit work; what they throw is dropped.
  void on_complete(std::function<void()> callback) const;

 private:
  friend runtime::Access;
  friend class HostEvent;
  explicit Event(std::shared_ptr<runtime::Marker> marker) : marker_(std::move(marker)) {}

  detail::Handle<runtime::Marker> marker_;
};

/// An event that the host signals. Stoker holds back what is submitted behind it, so no driver
/// ever blocks on one. Destroying the last copy signals it, since nothing else could.
class HostEvent : public Event {
 public:
  HostEvent();

  void signal() const;

 private:
  std::shared_ptr<void> signal_when_dropped_;
};

}  // namespace stoker

#pragma GCC visibility pop
