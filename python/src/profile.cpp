// The timer and the trace.

#include <nanobind/stl/filesystem.h>

#include <stoker/timer.hpp>
#include <stoker/trace.hpp>

#include "binding.hpp"

STOKER_NAMED_ENUM(Cache, "'warm', 'cold'");

namespace stoker::python {

namespace {

using Step = Like<"collections.abc.Callable[[], object]">;

/// A Timer serves one thread at a time, which the GIL no longer ensures once it is let go.
struct GuardedTimer {
  Timer timer;
  bool is_busy = false;

  template <class Action>
  auto use(const Action& action) {
    if (is_busy) throw Error(ErrorCode::bad_input, "Timer: it is already measuring; make another");
    const std::shared_ptr<void> done(nullptr, [this](void*) { is_busy = false; });
    is_busy = true;
    return unlocked(action);
  }
};

/// A span's life is that of a `with` block.
struct OpenSpan {
  std::string name;
  std::optional<TraceSpan> span{};
};

void make_timer(GuardedTimer* self, Like<"Queue | Device | str"> place, Cache cache, double noise,
                double budget_seconds, std::size_t min_samples, std::size_t max_samples,
                bool device_time, bool host_time) {
  const TimerOptions options{cache,       noise,       budget_seconds, min_samples,
                             max_samples, device_time, host_time};
  const auto* const queue = instance<Queue>(place);
  const Device device = queue != nullptr ? queue->device() : device_or_best(place);
  new (self) GuardedTimer{
      unlocked([&] { return Timer(queue != nullptr ? *queue : device.queue(), options); })};
}

void bind_timer(nb::module_& module) {
  nb::class_<Samples>(module, "Samples", "Repeated measurements of one thing, in seconds.")
      .def_ro("seconds", &Samples::seconds, "Shortest first.")
      .def_ro("median", &Samples::median)
      .def_ro("spread", &Samples::spread, "How far one sample strays, as a share of the median.")
      .def_ro("uncertainty", &Samples::uncertainty, "That of the median, as a share of it.");
  nb::class_<Timing>(module, "Timing", "What a Timer measured.")
      .def_ro("compile_seconds", &Timing::compile_seconds)
      .def_ro("first_run_seconds", &Timing::first_run_seconds)
      .def_ro("device", &Timing::device, "Runs on the device's clock.")
      .def_ro("host", &Timing::host, "Runs on the host's clock, until the work was done.")
      .def_ro("round_trip", &Timing::round_trip)
      .def_ro("includes_launch_delay", &Timing::includes_launch_delay)
      .def_ro("clock_mhz", &Timing::clock_mhz)
      .def_ro("throttling", &Timing::throttling);

  const TimerOptions usual;
  nb::class_<GuardedTimer>(module, "Timer", "Times any function that queues work on one queue.")
      .def("__init__", make_timer, "queue"_a = nb::none(), nb::kw_only(), "cache"_a = usual.cache,
           "noise"_a = usual.noise, "budget_seconds"_a = usual.budget_seconds,
           "min_samples"_a = usual.min_samples, "max_samples"_a = usual.max_samples,
           "device_time"_a = usual.device_time, "host_time"_a = usual.host_time)
      .def(
          "measure",
          [](GuardedTimer& self, Step run, Step prepare, Step after_first_run, Step round_trip) {
            const Workload work{locking(run), locking(prepare), locking(after_first_run),
                                locking(round_trip)};
            return self.use([&] { return self.timer.measure(work); });
          },
          "run"_a, nb::kw_only(), "prepare"_a = nb::none(), "after_first_run"_a = nb::none(),
          "round_trip"_a = nb::none(),
          "Times `run()`. `prepare()` comes before each run but the first, and is not timed.")
      .def(
          "measure_in_turns",
          [](GuardedTimer& self,
             Like<"collections.abc.Iterable[collections.abc.Callable[[], object]]"> runs) {
            const nb::tuple held(runs);
            std::vector<Workload> works;
            for (const nb::handle run : held) works.push_back({locking(run)});
            return self.use([&] { return self.timer.measure_in_turns(works); });
          },
          "runs"_a,
          "Takes the samples in turns, so that all share any drift in the device's speed.");
}

void bind_trace(nb::module_& module) {
  nb::class_<Trace>(
      module, "Trace",
      "Records what all threads and queues do, as Chrome trace JSON. Use it in `with`.")
      .def(
          "__init__",
          [](Trace* self, const std::filesystem::path& path, std::size_t max_spans) {
            unlocked([&] { new (self) Trace(path, {max_spans}); });
          },
          "path"_a, nb::kw_only(), "max_spans"_a = TraceOptions{}.max_spans)
      .def("finish", &Trace::finish, without_gil, "Waits for the traced work, and writes the file.")
      .def("__enter__", [](nb::handle self) { return Shown<"Trace">{nb::borrow(self)}; })
      .def(
          "__exit__", [](Trace& self, const nb::args&) { unlocked([&] { self.finish(); }); },
          nb::sig("def __exit__(self, *exception: object) -> None"));
  nb::class_<OpenSpan>(module, "TraceSpan", "Shows a `with` block in every running trace.")
      .def(nb::init<std::string>(), "name"_a)
      .def("__enter__", [](OpenSpan& self) { self.span.emplace(self.name); })
      .def(
          "__exit__", [](OpenSpan& self, const nb::args&) { self.span.reset(); },
          nb::sig("def __exit__(self, *exception: object) -> None"));
}

}  // namespace

void bind_profile(nb::module_& module) {
  bind_timer(module);
  bind_trace(module);
}

}  // namespace stoker::python
