#include <algorithm>
#include <mutex>

#include "interrupt.hpp"
#include "progress_bar.hpp"
#include "shared.hpp"
#include "stoker/compare.hpp"
#include "stoker/report.hpp"
#include "stoker/sweep.hpp"

namespace stoker::cli {
namespace {

class Publisher {
 public:
  Publisher(const CommonOptions& common, const BenchOptions& options) : json_(common.json) {
    if (options.csv) csv_.emplace(*options.csv);
    if (options.report) report_.emplace(*options.report);
    if (csv_ && report_ && is_same_file(*options.csv, *options.report))
      refuse("bench: --csv and --report are both '{}'; give each its own file", *options.csv);
  }

  // Throws, once all is written, unless the sweep was whole and right.
  void publish(const bench::Results& results) const {
    fmt::print("{}", json_ ? to_json(results) : to_table(results));
    static_cast<void>(std::fflush(stdout));
    if (csv_) csv_->write(to_csv(results));
    if (report_) report_->write(to_html(results));
    const auto& rows = results.rows;
    if (const auto row = std::ranges::find(rows, bench::Status::failed, &bench::Row::status);
        row != rows.end()) {
      refuse("bench: {} of {} rows failed, first {} at {}: {}",
             std::ranges::count(rows, bench::Status::failed, &bench::Row::status), rows.size(),
             row->op, row->shape, row->reason);
    }
    if (results.interrupted)
      refuse("bench: interrupted; the rows done so far ({}) are kept", rows.size());
  }

 private:
  bool json_;
  std::optional<bench::ReportFile> csv_;
  std::optional<bench::ReportFile> report_;
};

std::vector<bench::Sweep> chosen_sweeps(const BenchOptions& options) {
  const std::vector<std::string> standard{"add", "softmax", "matmul"};
  std::vector<bench::Sweep> sweeps;
  for (const std::string& name : options.operations.empty() ? standard : options.operations) {
    sweeps.push_back(bench::operation_sweep(
        name, options.dtype, options.full ? bench::Sizes::full : bench::Sizes::standard));
    if (!options.shapes.empty()) sweeps.back().shapes = options.shapes;
  }
  return sweeps;
}

std::optional<double> time_limit(const BenchOptions& options) {
  const bool names_sizes = options.full || !options.shapes.empty();
  const double seconds = options.seconds.value_or(names_sizes ? 0 : 120);
  return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

bench::Results run_until_interrupted(const CommonOptions& common, const BenchOptions& options,
                                     const Publisher& publisher) {
  const std::vector<bench::Sweep> sweeps = chosen_sweeps(options);
  const ProgressBar bar;
  std::mutex mutex;
  bench::Results so_far;
  const Interrupt interrupt([&] {
    const std::scoped_lock lock(mutex);
    bar.clear();
    so_far.interrupted = true;
    publisher.publish(so_far);
  });
  const auto on_progress = [&](const bench::Progress& progress) {
    const std::scoped_lock lock(mutex);
    so_far = progress.results;
    bar.show(progress.fraction, progress.next);
    return !interrupt.requested();
  };
  return bench::run_sweeps(chosen_device(common), sweeps,
                           {.cache = options.warm ? Cache::warm : Cache::cold,
                            .rounds = options.rounds,
                            .seconds = time_limit(options),
                            .on_progress = on_progress});
}

}  // namespace

void bench_command(const CommonOptions& common, const BenchOptions& options) {
  const Publisher publisher(common, options);
  publisher.publish(run_until_interrupted(common, options, publisher));
}

void compare_command(const CommonOptions& common, const CompareOptions& options) {
  const bench::Results old_run = bench::load_results(options.old_path);
  const bench::Comparison comparison =
      bench::compare(old_run, bench::load_results(options.new_path),
                     {.threshold = options.threshold_percent / 100, .force = options.force});
  fmt::print("{}", common.json ? to_json(comparison) : to_table(comparison));
  static_cast<void>(std::fflush(stdout));
  if (!comparison.passed()) refuse("compare: {}", comparison.failure);
}

}  // namespace stoker::cli
