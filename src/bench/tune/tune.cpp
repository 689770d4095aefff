#include <algorithm>

#include "bench/tune/search.hpp"
#include "ops/tuning_file.hpp"
#include "runtime/lists/capture.hpp"
#include "stoker/operation.hpp"
#include "support/error.hpp"

namespace stoker {
namespace bench {
namespace {

struct Stopped : std::exception {};

/// An operation that has none gets a step that says so.
std::vector<Study> chosen_studies(const Device& device, const std::vector<std::string>& names,
                                  TuneReport& report) {
  std::vector<Study> studies = studies_for(device);
  for (const std::string& name : names) {
    if (std::ranges::any_of(studies, [&](const Study& study) { return concerns(study, name); }))
      continue;
    report.steps.push_back(
        {name, TuneStep::Outcome::skipped, "it has no parameters on this device"});
  }
  std::erase_if(studies, [&](const Study& study) {
    return !names.empty() &&
           std::ranges::none_of(names, [&](const auto& name) { return concerns(study, name); });
  });
  return studies;
}

}  // namespace
}  // namespace bench

std::string_view name_of(TuneStep::Outcome outcome) {
  constexpr std::array names{"kept", "changed", "skipped", "failed"};
  return names.at(static_cast<std::size_t>(outcome));
}

TuneReport tune(const Device& device, const TuneOptions& options) {
  runtime::check_not_capturing("tune");
  TuneReport report;
  const std::vector<bench::Study> studies =
      bench::chosen_studies(device, options.operations, report);
  ops::check_tuning_writable(device);
  // This fixes the process's own values before the file changes.
  static_cast<void>(ops::values_in_use(device));

  ops::ParameterValues values = ops::usual_values(device);
  for (std::size_t done = 0; done < studies.size(); ++done) {
    const auto announce = [&](const std::string& next, double part) {
      const double fraction =
          (static_cast<double>(done) + part) / static_cast<double>(studies.size());
      if (options.on_progress &&
          !options.on_progress({report, fraction, fmt::format("{}: {}", studies[done].name, next)}))
        throw bench::Stopped();
    };
    try {
      TuneStep step = bench::search(device, studies[done], values, announce);
      if (!step.settings.empty()) ops::store_settings(device, step.settings);
      report.steps.push_back(std::move(step));
    } catch (const bench::Stopped&) {
      report.interrupted = true;
      break;
    }
  }
  return report;
}

}  // namespace stoker
