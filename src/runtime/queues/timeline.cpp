#include "runtime/queues/timeline.hpp"

#include <algorithm>

#include "backends/insist.hpp"
#include "runtime/device_state.hpp"
#include "runtime/lists/capture.hpp"
#include "runtime/queues/completions.hpp"
#include "runtime/queues/side_work.hpp"
#include "runtime/trace/queue_track.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace stoker::runtime {
namespace {

// A marker of the host's that follows one from a driver that this queue cannot wait for.
std::shared_ptr<Marker> relay(const std::shared_ptr<Marker>& foreign) {
  auto local = std::make_shared<Marker>();
  run_after({foreign}, [local] { local->signal(); });
  return local;
}

// Whether the driver is given the caller's own memory, which no history keeps.
bool borrows_memory(const Command& command) {
  return std::holds_alternative<backend::Copy>(command.work.action) &&
         std::ranges::any_of(command.uses, [](const Use& use) { return use.history == nullptr; });
}

// How many numbers a command takes, and so how much it counts towards the limit on work in flight.
std::uint64_t weight_of(const Command& command, std::uint64_t most) {
  const auto* list = std::get_if<backend::RunGraph>(&command.work.action);
  return list == nullptr ? 1 : std::clamp<std::uint64_t>(list->graph->queued_commands(), 1, most);
}

}  // namespace

inline void Timeline::run(const Command& command) {
  if (!is_tracing()) [[likely]]
    return queue_->run(command.work);
  if (!track_) track_ = QueueTrack::create(device_);
  track_->run(*queue_, command);
}

std::shared_ptr<Marker> Timeline::enqueue(const Command& command) {
  check_drivers_usable();
  note_submission(*this);
  bool host_is_using = false;
  for (const Use& use : command.uses) {
    if (!use.history) continue;
    if (!use.writes) check_list_has_run(*use.history);
    use.history->order_before(*this, use.writes);
    host_is_using |= use.history->host_users.load(std::memory_order_relaxed) != 0;
  }
  std::uint64_t number = 0;
  std::shared_ptr<Marker> throttle;
  std::exception_ptr failure;
  {
    const std::lock_guard lock(mutex_);
    try {
      if (held_.empty()) {
        run(command);
      } else {
        std::get<Command>(held_.emplace_back(command)).retain();
      }
    } catch (...) {
      failure = std::current_exception();  // Part of it may be running, so it counts all the same.
      if (borrows_memory(command)) ignoring_errors([&] { queue_->finish(); });
    }
    number = submitted_ += weight_of(command, checkpoint_interval);
    if (number >= next_checkpoint_ && held_.empty()) {
      next_checkpoint_ = number + checkpoint_interval;
      cover(number);
      if (number > most_in_flight) throttle = cover(number - most_in_flight);
    }
    if (host_is_using && held_.empty()) throttle = cover(number);
  }
  for (const Use& use : command.uses) {
    if (use.history) use.history->record(*this, number, use.writes);
  }
  if (failure) std::rethrow_exception(failure);
  return throttle;
}

void Timeline::keep_pace(const std::shared_ptr<Marker>& throttle) {
  if (throttle) throttle->wait_interruptibly();
  if (options_.synchronous) wait();
}

void Timeline::wait_for(const std::shared_ptr<Marker>& marker) {
  check_drivers_usable();
  const Marker::Place& place = marker->place();
  if (place.progress == progress_) return;
  const bool direct = place.device == nullptr || device_.is_peer(*place.device);
  if (!direct && marker->done()) return;

  const std::lock_guard lock(mutex_);
  if (already_follows(place)) return;
  const std::shared_ptr<Marker> awaited = direct ? marker : relay(marker);
  // Earlier work gets its marker now, or whoever needs that work would also wait for this event.
  if (!awaited->is_issued()) cover(submitted_);
  if (!held_.empty() || !try_wait(awaited)) held_.emplace_back(Wait{awaited});
  ++submitted_;
  if (place.progress) followed_.push_back(place);
}

// Also forgets what it no longer needs to know.
bool Timeline::already_follows(const Marker::Place& place) {
  std::erase_if(followed_, [&](const Marker::Place& known) {
    return known.progress->has_reached(known.number) ||
           (known.progress == place.progress && known.number < place.number);
  });
  return std::ranges::find(followed_, place.progress, &Marker::Place::progress) != followed_.end();
}

// Hands the wait to the driver, or returns false having arranged for resume() to be called.
bool Timeline::try_wait(const std::shared_ptr<Marker>& marker) {
  if (marker->when_issued([self = shared_from_this()] { self->resume(); })) return false;
  hold_error(marker->held_error());
  if (marker->native()) backend::insist([&] { queue_->wait_for(marker->native()); });
  return true;
}

void Timeline::hold_error(const std::shared_ptr<HeldError>& error) {
  if (!held_error_ || held_error_->was_raised()) held_error_ = error;
}

void Timeline::resume() {
  std::vector<Step> finished;
  Marker::Continuations continuations;
  {
    const std::lock_guard lock(mutex_);
    for (; !held_.empty(); held_.pop_front()) {
      Step& step = held_.front();
      try {
        if (const auto* wait = std::get_if<Wait>(&step)) {
          if (!try_wait(wait->marker)) break;
        } else if (const auto* mark = std::get_if<Mark>(&step)) {
          std::ranges::move(issue(*mark), std::back_inserter(continuations));
        } else {
          run(std::get<Command>(step));
        }
      } catch (...) {
        hold_error(std::make_shared<HeldError>(std::current_exception()));
      }
      finished.push_back(std::move(step));
    }
  }
  Marker::run(std::move(continuations));
}

Marker::Continuations Timeline::issue(const Mark& mark) {
  std::exception_ptr error;
  std::shared_ptr<backend::Event> event;
  try {
    event = queue_->record(mark.timed);
  } catch (...) {
    if (mark.timed) error = std::current_exception();
  }
  // With no event to ask later, only waiting now can tell when the work's memory is free.
  if (!event) {
    try {
      queue_->finish();
      progress_->advance_to(mark.marker->place().number);
    } catch (...) {
      error = std::current_exception();
    }
  }
  return mark.marker->issue(std::move(event), std::move(error), held_error_);
}

// Its own number also stands for any foreign work since the last submission.
std::shared_ptr<Marker> Timeline::mark(bool timed) {
  Mark step{std::make_shared<Marker>(Marker::Place{&device_, progress_, ++submitted_}), timed};
  if (held_.empty()) {
    issue(step);
  } else {
    held_.emplace_back(step);
  }
  return step.marker;
}

std::shared_ptr<Marker> Timeline::cover(std::uint64_t number) {
  if (has_reached(number)) return nullptr;
  const auto found = std::ranges::lower_bound(
      markers_, number, {}, [](const auto& marker) { return marker->place().number; });
  if (found != markers_.end()) return *found;
  constexpr std::size_t few = 8;
  while (!markers_.empty() && (has_reached(markers_.front()->place().number) ||
                               (markers_.size() > few && markers_.front()->has_ended()))) {
    markers_.pop_front();
  }
  return markers_.emplace_back(mark(false));
}

std::uint64_t Timeline::number_foreign_work() {
  const std::lock_guard lock(mutex_);
  return ++submitted_;
}

std::shared_ptr<Marker> Timeline::event() {
  check_drivers_usable();
  const std::lock_guard lock(mutex_);
  return mark(true);
}

void Timeline::wait() {
  if (is_exiting()) return;  // The work was waited for as exit began.
  check_drivers_usable();
  std::shared_ptr<Marker> end;
  {
    const std::lock_guard lock(mutex_);
    end = closed_ ? cover(submitted_) : mark(false);
  }
  const HostSpan span("call", "wait");
  if (end) end->wait_interruptibly();
  report_errors(nullptr);
}

void Timeline::report_errors(const Allocation* read) {
  device_.faults().report(progress(), read);
  const std::lock_guard lock(mutex_);
  if (held_error_) held_error_->raise_once();
}

bool Timeline::poll(std::uint64_t number) {
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  const std::shared_ptr<Marker> marker = cover(number);
  lock.unlock();
  return !marker || marker->has_ended();
}

std::shared_ptr<Marker> Timeline::marker_covering(std::uint64_t number) {
  if (has_reached(number)) return nullptr;
  const std::lock_guard lock(mutex_);
  return cover(number);
}

std::shared_ptr<Marker> Timeline::marker_covering_all() {
  const std::lock_guard lock(mutex_);
  return cover(submitted_);
}

std::shared_ptr<Marker> Timeline::last_issued() {
  const std::lock_guard lock(mutex_);
  if (held_.empty()) return cover(submitted_);
  const auto last = std::find_if(markers_.rbegin(), markers_.rend(),
                                 [](const auto& marker) { return marker->is_issued(); });
  return last == markers_.rend() ? nullptr : *last;
}

bool Timeline::would_hold_back(const Use& use) {
  use.history->order_before(*this, use.writes);
  const std::lock_guard lock(mutex_);
  return !held_.empty();
}

void Timeline::close() {
  if (!drivers_usable()) return;
  const std::lock_guard lock(mutex_);
  closed_ = true;
  // The last marker is made now, since the caller may go on to destroy an adopted queue. The task
  // also keeps this timeline where Device::wait finds it.
  if (auto end = cover(submitted_)) {
    run_after({end}, [self = shared_from_this()] {
      const std::lock_guard task_lock(self->mutex_);
      self->release_driver_objects();
    });
  } else {
    release_driver_objects();
  }
}

// Histories may keep this timeline for long, and need only its progress from here on.
void Timeline::release_driver_objects() {
  progress_->advance_to(submitted_);
  markers_.clear();
  if (track_) std::exchange(track_, nullptr)->collect(false);
  queue_.reset();
}

}  // namespace stoker::runtime
