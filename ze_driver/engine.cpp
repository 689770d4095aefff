#include "engine.hpp"

#include <unistd.h>

#include "strict.hpp"
#include "support/workers.hpp"

namespace stoker::ze {
namespace {

using namespace std::chrono_literals;

// For a program that waits in ways that the driver cannot see, such as polling shared memory.
constexpr auto max_hold = 100ms;
// A kernel that never ends must not keep the process alive.
constexpr auto max_wait_at_exit = 10s;

struct Engines {
  std::mutex mutex;
  std::vector<std::weak_ptr<Engine>> known;

  void add(const std::shared_ptr<Engine>& engine) {
    const std::lock_guard lock(mutex);
    std::erase_if(known, [](const auto& other) { return other.expired(); });
    known.push_back(engine);
  }

  std::vector<std::shared_ptr<Engine>> alive() {
    const std::lock_guard lock(mutex);
    std::vector<std::shared_ptr<Engine>> engines;
    for (const auto& entry : known) {
      if (auto engine = entry.lock()) engines.push_back(std::move(engine));
    }
    return engines;
  }
};

}  // namespace

std::shared_ptr<Engine> Engine::start(const Device& device) {
  const auto engine = std::make_shared<Engine>(device);
  immortal<Engines>().add(engine);
  return {engine.get(), [engine](Engine*) { engine->retire(); }};
}

// A program that destroys a queue and then frees its memory is wrong, but common.
void Engine::retire() {
  settle(Clock::time_point::max());
  const std::lock_guard lock(mutex_);
  retired_ = true;
  has_work_.notify_one();
}

void Engine::submit(Command command) {
  driver_.check_not_lost();
  const bool held = is_strict() && !command.is_barrier;
  {
    const std::lock_guard lock(mutex_);
    if (submitted_ == 0) run_on_a_worker([self = shared_from_this()] { self->run(); });
    pending_.push_back(std::move(command));
    ++submitted_;
    if (!held) released_ = pending_.size();
  }
  has_work_.notify_one();
}

bool Engine::wait(Deadline deadline) {
  const std::uint64_t goal = submitted_;
  if (completed_ < goal) {
    release_held_commands();
    if (!wait_until(mutex_, progressed_, deadline, [&] { return completed_ >= goal; }))
      return false;
  }
  driver_.check_not_lost();
  return true;
}

void Engine::release() {
  const std::lock_guard lock(mutex_);
  if (released_ == pending_.size()) return;
  released_ = pending_.size();
  has_work_.notify_one();
}

void Engine::release_held_commands() {
  if (!is_strict()) return;
  for (const auto& engine : immortal<Engines>().alive()) engine->release();
}

// Waits until the work is done, or is stuck behind an event.
void Engine::settle(Clock::time_point deadline) {
  release();
  std::unique_lock lock(mutex_);
  progressed_.wait_until(lock, deadline, [&] {
    return completed_ == submitted_ || (blocker_ != nullptr && !blocker_->is_set());
  });
}

void Engine::settle_all() {
  if (is_forked_child()) return;
  const Clock::time_point deadline = Clock::now() + max_wait_at_exit;
  for (const auto& engine : immortal<Engines>().alive()) engine->settle(deadline);
}

void Engine::stop_at_exit() {
  // OpenCL's compiler registers exit handlers as it runs, and they come before the one below. Only
  // the exiting thread's own objects are destroyed earlier still.
  struct Watcher {
    ~Watcher() { settle_all(); }
  };
  if (gettid() == getpid()) {
    static thread_local const Watcher watcher;
  }
  const auto stop = [] {
    begin_exit();
    settle_all();
  };
  if (std::atexit(stop) != 0) fail(ErrorCode::system, "cannot register an exit handler");
}

bool Engine::take(std::vector<Command>& batch) {
  std::unique_lock lock(mutex_);
  has_work_.wait(lock, [&] { return retired_ || !pending_.empty(); });
  if (released_ == 0 && !retired_)
    has_work_.wait_for(lock, max_hold, [&] { return released_ != 0; });
  if (released_ == 0 || released_ == pending_.size()) {
    batch.swap(pending_);
  } else {
    const auto end = pending_.begin() + static_cast<std::ptrdiff_t>(released_);
    batch.assign(std::move_iterator(pending_.begin()), std::move_iterator(end));
    pending_.erase(pending_.begin(), end);
  }
  released_ = 0;
  return !batch.empty();
}

void Engine::run() {
  for (std::vector<Command> batch; take(batch);) {
    run_sequence(batch);
    attempt([&] { executor_.finish(); });
    const std::size_t count = batch.size();
    batch.clear();
    {
      const std::lock_guard lock(mutex_);
      completed_ += count;
    }
    progressed_.notify_all();
  }
}

// A GPU starts commands in order and lets them end in any. Strict mode takes the worst case: it
// defers each for as long as it may, and then runs the last one first.
void Engine::run_sequence(std::span<const Command> commands) {
  for (const Command& command : commands) {
    for (const auto& signal : command.waits) {
      if (!signal->is_set()) run_deferred();
      if (!signal->is_set()) block_on(*signal);
    }
    if (is_strict() && !command.is_barrier) {
      deferred_.push_back(&command);
      continue;
    }
    run_deferred();
    execute(command);
  }
  run_deferred();
}

void Engine::run_deferred() {
  for (; !deferred_.empty(); deferred_.pop_back()) execute(*deferred_.back());
}

void Engine::execute(const Command& command) {
  const bool timed = command.signal && command.signal->is_timed();
  const Clock::time_point start = timed ? Clock::now() : Clock::time_point();
  if (command.list) run_sequence(*command.list);
  std::optional<Interval> interval;
  attempt([&] {
    const auto work = [&] {
      if (command.work && !driver_.is_lost()) command.work(executor_);
    };
    if (timed) {
      interval = executor_.measure(work);
      if (command.list) interval->start = start;
      return;
    }
    work();
    if (command.signal || is_strict()) executor_.finish();
  });
  // Even after a failure, so that waits end and can report it.
  if (command.signal) command.signal->set(interval);
}

void Engine::block_on(const Signal& signal) {
  const auto set_blocker = [&](const Signal* blocker) {
    const std::lock_guard lock(mutex_);
    blocker_ = blocker;
    progressed_.notify_all();
  };
  attempt([&] { executor_.finish(); });
  release_held_commands();
  set_blocker(&signal);
  signal.wait(std::nullopt);
  set_blocker(nullptr);
}

template <class Action>
void Engine::attempt(Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    driver_.lose(error.what());
  }
}

}  // namespace stoker::ze
