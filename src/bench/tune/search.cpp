#include "bench/tune/search.hpp"

#include <algorithm>
#include <cmath>

#include "bench/sweep/arrays.hpp"
#include "support/error.hpp"

namespace stoker::bench {
namespace {

using ops::tunable_parameters;
using Outcome = TuneStep::Outcome;

class Search {
 public:
  Search(const Device& device, const Study& study, const ops::ParameterValues& usual,
         const Announce& announce, const RunHeat& heat)
      : device_(device),
        study_(study),
        announce_(announce),
        heat_(heat),
        parameters_(parameters_of(study)),
        usual_{"the default", usual} {}

  /// Returns the winner's values, or the usual ones.
  ops::ParameterValues run(TuneStep& step) const {
    std::vector<Entrant> entrants = study_.full_shapes.empty() ? candidates() : speeds(step);
    entrants.insert(entrants.begin(), usual_);
    heat_(device_, study_.sweep, entrants, part(0.4, 0.8), "");
    if (!entrants[0].fault.empty()) {
      std::tie(step.outcome, step.reason) = std::pair(Outcome::failed, entrants[0].fault);
      return usual_.values;
    }
    const Entrant* const best = best_of(entrants, step);
    if (best == nullptr) return usual_.values;

    // The best of several has had the best luck too, so it must win again alone.
    std::vector<Entrant> pair{usual_, {best->name, best->values}};
    heat_(device_, study_.sweep, pair, part(0.8, 1), "");
    TuneStep second;
    const bool confirmed = pair[0].fault.empty() && best_of(pair, second) != nullptr;
    for (TuneStep::Candidate& candidate : second.candidates) {
      candidate.name += ", again";
      step.candidates.push_back(candidate);
    }
    if (!confirmed) return usual_.values;
    std::tie(step.outcome, step.speedup) =
        std::pair(Outcome::changed, second.candidates[0].speedup);
    return best->values;
  }

 private:
  Announce part(double from, double to) const {
    return [this, from, to](const std::string& next, double fraction) {
      announce_(next, std::lerp(from, to, fraction));
    };
  }

  std::vector<Entrant> candidates() const {
    const std::size_t index = parameters_.at(0);
    std::vector<Entrant> entrants;
    for (const std::size_t value : tunable_parameters[index].candidates()) {
      if (value == usual_.values[index]) continue;
      entrants.emplace_back(Entrant{std::to_string(value), usual_.values}).values[index] = value;
    }
    return entrants;
  }

  /// Times each tiling alone. Their speeds together are the one candidate.
  std::vector<Entrant> speeds(TuneStep& step) const {
    Entrant measured{"speeds", usual_.values};
    for (const std::size_t index : parameters_) measured.values[index] = 0;
    std::vector<Entrant> alone;
    for (const std::size_t index : parameters_) {
      const std::string name(tunable_parameters[index].name.substr(study_.name.size() + 1));
      alone.emplace_back(Entrant{name, measured.values}).values[index] = 100;
    }
    Sweep full = study_.sweep;
    full.shapes = study_.full_shapes;
    heat_(device_, full, alone, part(0, 0.4), "tiled");

    const Entrant* fastest = nullptr;
    for (const Entrant& tiling : alone) {
      if (!tiling.fault.empty()) {
        step.candidates.push_back({.name = tiling.name, .fault = tiling.fault});
      } else if (fastest == nullptr || Gain(fastest->times, tiling.times).speedup > 1) {
        fastest = &tiling;
      }
    }
    if (fastest == nullptr) return {};
    for (std::size_t place = 0; place < alone.size(); ++place) {
      if (!alone[place].fault.empty()) continue;
      const double percent = 100 * Gain(fastest->times, alone[place].times).speedup;
      measured.values[parameters_[place]] = std::lround(std::clamp(percent, 1.0, 100.0));
      measured.name +=
          fmt::format(" {}={}", alone[place].name, measured.values[parameters_[place]]);
    }
    return {measured};
  }

  /// Notes how each did beside the first, and returns the fastest that beats it, or null.
  static const Entrant* best_of(std::span<const Entrant> entrants, TuneStep& step) {
    const Entrant* best = nullptr;
    double best_speedup = 1;
    for (const Entrant& entrant : entrants.subspan(1)) {
      if (!entrant.fault.empty()) {
        step.candidates.push_back({.name = entrant.name, .fault = entrant.fault});
        continue;
      }
      const Gain gain(entrants[0].times, entrant.times);
      step.candidates.push_back({entrant.name, gain.speedup, gain.noise});
      if (gain.wins() && gain.speedup > best_speedup)
        std::tie(best, best_speedup) = std::pair(&entrant, gain.speedup);
    }
    return best;
  }

  const Device& device_;
  const Study& study_;
  const Announce& announce_;
  const RunHeat& heat_;
  std::vector<std::size_t> parameters_;
  Entrant usual_;
};

}  // namespace

std::vector<std::size_t> parameters_of(const Study& study) {
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < tunable_parameters.size(); ++index) {
    if (tunable_parameters[index].name.starts_with(study.name)) indices.push_back(index);
  }
  return indices;
}

TuneStep search(const Device& device, const Study& study, ops::ParameterValues& values,
                const Announce& announce, const RunHeat& heat) {
  TuneStep step{.name = std::string(study.name)};
  for (const Shape& shape : study.sweep.shapes) step.shapes.push_back(shape_text(shape));
  const ops::ParameterValues usual = values;
  try {
    values = Search(device, study, usual, announce, heat).run(step);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    std::tie(step.outcome, step.reason) = std::pair(Outcome::skipped, error.what());
  }
  if (!step.reason.empty()) return step;
  for (const std::size_t index : parameters_of(study))
    step.settings.push_back(
        {std::string(tunable_parameters[index].name), values[index], usual[index]});
  return step;
}

}  // namespace stoker::bench
