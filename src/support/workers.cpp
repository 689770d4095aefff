#include "support/workers.hpp"

#include <condition_variable>
#include <future>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "support/error.hpp"
#include "support/process.hpp"

namespace stoker {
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

void run_together(std::size_t count, const std::function<void()>& work) {
  using Task = std::packaged_task<void()>;
  std::vector<std::future<void>> results;
  results.reserve(count);
  Task own(std::cref(work));
  results.push_back(own.get_future());
  ignoring_errors([&] {  // Fewer threads can do it too.
    while (results.size() < count) {
      const auto task = std::make_shared<Task>(std::cref(work));
      std::future<void> result = task->get_future();
      run_on_a_worker([task] { (*task)(); });
      results.push_back(std::move(result));
    }
  });
  own();
  for (const std::future<void>& result : results) result.wait();
  for (std::future<void>& result : results) result.get();
}

}  // namespace stoker
