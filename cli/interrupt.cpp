#include "interrupt.hpp"

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace stoker::cli {
namespace {

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

[[noreturn]] void end_process(const std::function<void()>& give_up) {
  try {
    give_up();
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "stoker: %s\n", error.what()));
  }
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

Interrupt::Interrupt(std::function<void()> give_up) {
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  watcher_ =
      std::jthread([this, signals, give_up = std::move(give_up)](const std::stop_token& ended) {
        constexpr timespec turn{.tv_sec = 0, .tv_nsec = 50'000'000};
        const auto is_signalled = [&] { return sigtimedwait(&signals, nullptr, &turn) > 0; };
        while (!ended.stop_requested() && !requested_) requested_ = is_signalled();
        // `timeout` sends its signal twice, so more of them mean nothing more.
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
        while (!ended.stop_requested() && std::chrono::steady_clock::now() < deadline)
          is_signalled();
        if (!ended.stop_requested()) end_process(give_up);
      });
}

Interrupt::~Interrupt() {
  watcher_.request_stop();
  watcher_.join();
  // Writing the results can block on a pipe, and must then be open to Ctrl-C.
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

}  // namespace stoker::cli
