#include "stoker/timer.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "profile/device_stopwatch.hpp"
#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/lists/capture.hpp"
#include "runtime/modules/compile_time.hpp"
#include "runtime/queues/side_work.hpp"
#include "support/error.hpp"

namespace stoker {
namespace {

using runtime::Compiling;

constexpr double shortest_hold = 100e-6;
constexpr double longest_hold = 50e-3;

double host_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// After a hold that ended before the run was queued. Where the longest fails, all are a waste.
double next_hold(double hold, double queueing) {
  if (hold == 0 || hold == longest_hold) return 0;
  return std::min(std::max(4 * hold, 2 * queueing), longest_hold);
}

/// The samples of one kind for one workload, and when to stop taking them.
class Series {
 public:
  /// A disturbed sample counts only if there is no other.
  void add(double seconds, bool disturbed, double cost) {
    (disturbed ? disturbed_ : clean_).push_back(seconds);
    spent_ += cost;
  }

  bool is_disturbed() const { return clean_.empty() && !disturbed_.empty(); }
  Samples samples(const TimerOptions& options) const {
    const auto latest = std::span{kept()}.last(std::min(kept().size(), options.max_samples));
    return Samples({latest.begin(), latest.end()});
  }

  bool is_complete(const TimerOptions& options) {
    constexpr std::size_t enough_to_judge = 10;
    // So many may be disturbed only because the hold is still growing.
    constexpr std::size_t tries = 6;
    const std::size_t count = kept().size();
    const bool out_of_time = spent_ >= options.budget_seconds;
    if (is_disturbed() && count < tries && !out_of_time) return false;
    if (count >= options.max_samples) return true;
    const std::size_t least = std::clamp<std::size_t>(options.min_samples, 1, options.max_samples);
    if (count < least) return out_of_time && disturbed_.size() >= tries * least;
    if (out_of_time) return true;
    if (count < std::max(enough_to_judge, next_judgement_)) return false;
    if (samples(options).uncertainty <= options.noise) return true;
    next_judgement_ = count + count / 8;  // Judging sorts them all.
    return false;
  }

 private:
  const std::vector<double>& kept() const { return clean_.empty() ? disturbed_ : clean_; }

  std::vector<double> clean_;
  std::vector<double> disturbed_;
  double spent_ = 0;
  std::size_t next_judgement_ = 0;
};

/// One workload's measurement.
struct Subject {
  /// Calls one of the workload's functions, and returns the time that it spent compiling.
  double call(const std::function<void()>& function) {
    const double before = Compiling::seconds();
    function();
    const double compiling = Compiling::seconds() - before;
    timing.compile_seconds += compiling;
    return compiling;
  }

  const Workload* work;
  Timing timing{};
  double hold_seconds = shortest_hold;
  double next_clock_reading = 0;
};

struct Sample {
  double seconds = 0;
  bool disturbed = false;
};

void check_timer_options(const TimerOptions& options) {
  if (!(options.noise >= 0) || !(options.budget_seconds >= 0)) {
    bad_input("Timer: noise is {} and budget_seconds is {}; both must be 0 or more", options.noise,
              options.budget_seconds);
  }
}

}  // namespace

struct Timer::State {
  /// Subject::call, after which the queue also stands for the function's work on others.
  double call(Subject& subject, const std::function<void()>& function) const {
    return subject.call([&] { runtime::join_side_work(queue, function); });
  }

  void run_first(Subject& subject) const {
    queue.wait();
    const double start = host_now();
    const Event before = queue.event();
    const double compiling = call(subject, subject.work->run);
    const Event after = queue.event();
    queue.wait();
    subject.timing.first_run_seconds = host_now() - start - compiling;
    if (options.max_samples == 0) {
      const std::chrono::duration<double> between = after.timestamp() - before.timestamp();
      subject.timing.device = Samples({std::max(between.count() - compiling, 0.0)});
      subject.timing.includes_launch_delay = true;
    }
    if (subject.work->after_first_run) subject.work->after_first_run();
  }

  void prepare(const Subject& subject) {
    if (subject.work->prepare) runtime::join_side_work(queue, subject.work->prepare);
    if (options.cache != Cache::cold) return;
    if (!evictor) evictor.emplace(queue);
    evictor->evict();
  }

  Sample on_device(Subject& subject) {
    prepare(subject);
    double queueing = 0;
    const auto run = [&] {
      const double start = host_now();
      const double compiling = subject.call(subject.work->run);
      queueing = host_now() - start - compiling;
    };
    const auto reading = stopwatch->time(run, subject.hold_seconds, [&] { read_clock(subject); });
    if (!reading.queued_ahead) subject.hold_seconds = next_hold(subject.hold_seconds, queueing);
    return {reading.seconds, !reading.queued_ahead};
  }

  Sample on_host(Subject& subject, const std::function<void()>& function) {
    prepare(subject);
    queue.wait();
    const double start = host_now();
    const double compiling = call(subject, function);
    queue.wait();
    const double seconds = host_now() - start - compiling;
    read_clock(subject);
    return {seconds};
  }

  void read_clock(Subject& subject) const {
    // Asking takes longer than a short kernel, and drivers update the answer no faster.
    constexpr double interval = 10e-3;
    if (host_now() < subject.next_clock_reading) return;
    const backend::ClockState clock = runtime::Access::state(queue.device()).backend().clock();
    subject.next_clock_reading = host_now() + interval;
    Timing& timing = subject.timing;
    if (clock.mhz != 0 && (timing.clock_mhz == 0 || clock.mhz < timing.clock_mhz))
      timing.clock_mhz = clock.mhz;
    for (const std::string& reason : clock.throttling) {
      if (std::ranges::count(timing.throttling, reason) == 0) timing.throttling.push_back(reason);
    }
  }

  /// Fills one field of each subject's timing.
  void take_turns(const std::vector<Subject*>& subjects, Samples Timing::* field,
                  const std::function<Sample(Subject&)>& take) const {
    std::vector<Series> series(subjects.size());
    for (bool active = true; std::exchange(active, false);) {
      for (std::size_t index = 0; index < subjects.size(); ++index) {
        if (series[index].is_complete(options)) continue;
        const double start = host_now();
        const Sample sample = take(*subjects[index]);
        series[index].add(sample.seconds, sample.disturbed, host_now() - start);
        active = true;
      }
    }
    for (std::size_t index = 0; index < subjects.size(); ++index) {
      subjects[index]->timing.*field = series[index].samples(options);
      if (series[index].is_disturbed()) subjects[index]->timing.includes_launch_delay = true;
    }
  }

  void run_again(std::vector<Subject*> subjects) {
    if (options.device_time) {
      if (!stopwatch) stopwatch.emplace(queue);
      take_turns(subjects, &Timing::device, [&](Subject& one) { return on_device(one); });
    }
    if (options.host_time) {
      take_turns(subjects, &Timing::host,
                 [&](Subject& one) { return on_host(one, one.work->run); });
    }
    std::erase_if(subjects, [](const Subject* one) { return !one->work->round_trip; });
    take_turns(subjects, &Timing::round_trip,
               [&](Subject& one) { return on_host(one, one.work->round_trip); });
  }

  Queue queue;
  TimerOptions options{};
  std::optional<profile::DeviceStopwatch> stopwatch{};
  std::optional<profile::CacheEvictor> evictor{};
};

Timer::Timer(const Queue& queue, const TimerOptions& options)
    : state_(std::make_shared<State>(State{queue})) {
  set_options(options);
}

Timer::Timer(Timer&&) noexcept = default;
Timer& Timer::operator=(Timer&&) noexcept = default;
Timer::~Timer() = default;

const TimerOptions& Timer::options() const { return state_->options; }

void Timer::set_options(const TimerOptions& options) {
  check_timer_options(options);
  state_->options = options;
}

Timing Timer::measure(const Workload& work) { return measure_in_turns({&work, 1}).front(); }

std::vector<Timing> Timer::measure_in_turns(std::span<const Workload> works) {
  runtime::check_not_capturing("Timer");
  std::vector<Subject> subjects;
  std::vector<Subject*> all;
  subjects.reserve(works.size());
  for (const Workload& work : works) {
    if (!work.run) bad_input("Timer: the workload has no function to run");
    all.push_back(&subjects.emplace_back(Subject{&work}));
  }
  for (Subject& subject : subjects) state_->run_first(subject);
  if (state_->options.max_samples > 0) state_->run_again(all);
  std::vector<Timing> timings;
  timings.reserve(subjects.size());
  for (Subject& subject : subjects) timings.push_back(std::move(subject.timing));
  return timings;
}

}  // namespace stoker
