#pragma once

#include <functional>

#include "executor.hpp"
#include "signal.hpp"

namespace stoker::ze {

struct Command {
  std::function<void(Executor&)> work{};
  /// The command and all after it start only once these are set.
  std::vector<std::shared_ptr<Signal>> waits{};
  std::shared_ptr<Signal> signal{};
  /// All before it end before it starts, and it ends before any after it start.
  bool is_barrier = true;
  /// A closed regular list, which runs in place of `work`.
  std::shared_ptr<const std::vector<Command>> list{};
};

/// The thread behind a queue or an immediate list. Events live on the host, since Level Zero's can
/// be reset and waited for before they are submitted, and OpenCL's cannot. So a thread waits for
/// them, and hands OpenCL the work that is free to run.
class Engine : public std::enable_shared_from_this<Engine> {
 public:
  /// Its thread starts with the first command. It is free again when the work is done and the last
  /// copy of the pointer has gone.
  static std::shared_ptr<Engine> start(const Device& device);

  explicit Engine(const Device& device) : driver_(device.driver()), executor_(device) {}

  void submit(Command command);
  /// For all that was submitted before the call. False if the deadline came first.
  bool wait(Deadline deadline);

  /// Strict mode holds back an immediate list's commands, to have several to reorder. Whoever is
  /// about to wait for something calls this first.
  static void release_held_commands();

  /// Keeps the threads out of OpenCL while it tears itself down. Call it once OpenCL has started.
  static void stop_at_exit();

 private:
  static void settle_all();

  void run();
  bool take(std::vector<Command>& batch);
  void release();
  void retire();
  void settle(Clock::time_point deadline);
  void run_sequence(std::span<const Command> commands);
  void run_deferred();
  void execute(const Command& command);
  void block_on(const Signal& signal);
  template <class Action>
  void attempt(Action action);

  Driver& driver_;
  // These two belong to the thread.
  Executor executor_;
  std::vector<const Command*> deferred_;

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable progressed_;
  std::vector<Command> pending_;
  std::size_t released_ = 0;  // How many of pending_ the thread may take.
  std::atomic<std::uint64_t> submitted_{0};
  std::atomic<std::uint64_t> completed_{0};
  const Signal* blocker_ = nullptr;
  bool retired_ = false;
};

}  // namespace stoker::ze
