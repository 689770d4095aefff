#include "workers.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "support/process.hpp"

namespace stoker::ze {
namespace {

class Workers {
 public:
  void start(std::function<void()> job) {
    // A forked child has none of the idle threads.
    if (is_forked_child()) return std::thread(std::move(job)).detach();
    const std::lock_guard lock(mutex_);
    if (jobs_.size() < idle_) {
      jobs_.push_back(std::move(job));
      has_job_.notify_one();
    } else {
      std::thread([this, first = std::move(job)]() mutable { work(first); }).detach();
    }
  }

 private:
  static constexpr std::size_t most_idle = 64;

  void work(std::function<void()>& job) {
    for (;;) {
      std::exchange(job, nullptr)();
      std::unique_lock lock(mutex_);
      if (idle_ == most_idle) return;
      ++idle_;
      has_job_.wait(lock, [&] { return !jobs_.empty(); });
      --idle_;
      job = std::move(jobs_.back());
      jobs_.pop_back();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_job_;
  std::vector<std::function<void()>> jobs_;
  std::size_t idle_ = 0;
};

}  // namespace

void run_on_a_worker(std::function<void()> job) { immortal<Workers>().start(std::move(job)); }

}  // namespace stoker::ze
