#include "stoker/event.hpp"

#include <algorithm>

#include "runtime/device_state.hpp"
#include "runtime/lists/capture.hpp"
#include "runtime/queues/completions.hpp"
#include "runtime/trace/trace.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace stoker {
namespace {

runtime::Marker& for_host(runtime::Marker& marker) {
  if (!is_exiting()) check_drivers_usable();
  runtime::check_not_captured(marker);
  return marker;
}

void report_errors(const runtime::Marker& marker) {
  if (marker.held_error()) marker.held_error()->raise_once();
  const runtime::Marker::Place& place = marker.place();
  if (place.device != nullptr) place.device->faults().report(place.progress.get());
}

}  // namespace

bool Event::done() const { return for_host(*marker_).done(); }

void Event::wait() const {
  runtime::check_not_capturing("wait");
  const runtime::HostSpan span("call", "wait");
  for_host(*marker_).wait_interruptibly();
  report_errors(*marker_);
}

void Event::wait(std::chrono::nanoseconds timeout) const {
  runtime::check_not_capturing("wait");
  const runtime::HostSpan span("call", "wait");
  constexpr std::chrono::nanoseconds longest =
      std::chrono::years(100);  // Past this, sums overflow.
  if (!for_host(*marker_).wait_until(runtime::Clock::now() + std::min(timeout, longest))) {
    fail(ErrorCode::timed_out, "wait: the event is not done after {:g} ms",
         std::chrono::duration<double, std::milli>(timeout).count());
  }
  report_errors(*marker_);
}

std::chrono::nanoseconds Event::timestamp() const {
  if (for_host(*marker_).place().device == nullptr) {
    bad_input("timestamp: a host event is on no device's clock");
  }
  wait();
  check_drivers_usable();
  return marker_->native()->timestamp();
}

void Event::on_complete(std::function<void()> callback) const {
  for_host(*marker_);
  runtime::run_after({marker_.shared()}, std::move(callback), runtime::TaskOwner::user);
}

HostEvent::HostEvent()
    : Event(std::make_shared<runtime::Marker>()),
      signal_when_dropped_(nullptr, [marker = marker_](void*) {
        if (drivers_usable()) ignoring_errors([&] { marker->signal(); });
      }) {}

void HostEvent::signal() const { for_host(*marker_).signal(); }

}  // namespace stoker
