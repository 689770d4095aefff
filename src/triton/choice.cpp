#include <algorithm>
#include <optional>
#include <ranges>

#include "support/error.hpp"
#include "triton/shortlist.hpp"
#include "triton/values.hpp"

namespace stoker::triton {
namespace {

bool is_folded_by_triton(const Argument& argument) { return is_one(argument) || is_none(argument); }

class Chooser {
 public:
  Chooser(const Shortlist& list, Arguments arguments) : list_(list), arguments_(arguments) {}

  // Nothing if no variant fits.
  std::optional<Choice> choose() const {
    if (list_.is_one_program) {
      for (std::size_t index = 0; index < list_.entries.size(); ++index) {
        if (fit_of(list_.entries[index], arguments_).holds()) return Choice{index};
      }
      return std::nullopt;
    }
    return list_.entries.front().rules ? choose_in_bundle() : choose_in_cache();
  }

  // `remark` is for the variants that fit.
  [[noreturn]] void refuse(std::string_view summary, std::string_view remark = "it fits") const {
    std::vector<std::string> lines;
    for (const Entry& entry : list_.entries) {
      const Fit fit = fit_of(entry, arguments_);
      const std::string& keys = entry.variant.tuned_for;
      lines.push_back(line_about(
          entry.variant, !fit.holds()   ? explain(fit, entry, arguments_)
                         : keys.empty() ? std::string(remark)
                                        : fmt::format("{}, and was tuned for {}", remark, keys)));
    }
    lines.insert(lines.end(), list_.left_out.begin(), list_.left_out.end());
    bad_input("launch of {}: {}:{}", list_.name, summary, as_lines(lines));
  }

 private:
  // A cache does not say which constexprs a variant has, and the grid depends on them. So another
  // program with the same types is a rival even if these values rule it out: otherwise the block
  // size would change with the alignment of an array.
  std::optional<Choice> choose_in_cache() const {
    std::optional<Choice> best;
    std::size_t least_slack = SIZE_MAX;
    for (std::size_t index = 0; index < list_.entries.size() && least_slack > 0; ++index) {
      const Fit fit = fit_of(list_.entries[index], arguments_);
      if (!fit.holds() || fit.slack >= least_slack) continue;
      best = Choice{index};
      least_slack = fit.slack;
    }
    if (!best) return std::nullopt;
    for (const std::size_t rival : list_.rivals[best->index]) {
      const Fit fit = fit_of(list_.entries[rival], arguments_);
      if (fit.types_agree() && fit.slack == least_slack) {
        refuse(
            "several variants take these types, and differ in a constexpr, an option or their "
            "code; load one entry by its path, or export a bundle");
      }
    }
    return best;
  }

  std::optional<Choice> choose_in_bundle() const {
    std::optional<std::size_t> first, tuned, fallback;
    bool are_several = false;
    for (std::size_t index = 0; index < list_.entries.size(); ++index) {
      const Entry& entry = list_.entries[index];
      if (!fit_of(entry, arguments_).holds()) continue;
      if (!first) first = index;
      if (entry.rules->family != list_.entries[*first].rules->family) {
        refuse(
            "several variants fit, and differ in a constexpr or a type; choose by their constants");
      }
      are_several |= entry.program != list_.entries[*first].program;
      const auto& keys = entry.rules->tuned_for;
      if (!tuned && keys && evaluate(*keys, arguments_) != 0) tuned = index;
      if (!fallback && entry.variant.fallback) fallback = index;
    }
    if (!first) return std::nullopt;
    if (!are_several) return Choice{*first};
    if (!tuned && !fallback) {
      refuse(
          "several variants fit, and the autotuner chose none for these arguments; choose by their "
          "constants, or export with a grid rule");
    }
    return Choice{.index = tuned ? *tuned : *fallback, .tuned = true};
  }

  const Shortlist& list_;
  Arguments arguments_;
};

// Whether the parameter could be this argument in some launch, whatever its value here.
bool could_be(const Parameter& parameter, const Argument& argument) {
  if (is_none(argument)) return true;
  if (parameter.kind != ParameterKind::scalar) return !is_number(argument);
  return is_number(argument) && is_float(parameter.dtype) == is_float(*argument.dtype());
}

// A cache does not say where the folded arguments were. It is certain only if the parameters line
// up with the arguments in one way, so that matching from either end gives the same places.
bool lines_up_one_way(std::span<const Parameter> parameters, Arguments arguments) {
  std::vector<std::size_t> from_front;
  for (std::size_t place = 0; place < arguments.size() && from_front.size() < parameters.size();
       ++place) {
    if (could_be(parameters[from_front.size()], arguments[place])) from_front.push_back(place);
  }
  for (std::size_t place = arguments.size(); place-- > 0 && !from_front.empty();) {
    if (!could_be(parameters[from_front.size() - 1], arguments[place])) continue;
    if (from_front.back() != place) return false;
    from_front.pop_back();
  }
  return true;
}

}  // namespace

std::vector<Argument> without_folded(Arguments arguments) {
  std::vector<Argument> kept;
  std::ranges::remove_copy_if(arguments, std::back_inserter(kept), is_folded_by_triton);
  return kept;
}

Choice choose(const Shortlist& list, Arguments arguments) {
  const Chooser chooser(list, arguments);
  if (arguments.size() < list.least_arguments) {
    chooser.refuse(
        fmt::format("it takes at least {} arguments, not {}; pass them all, a 1 or a None too, or "
                    "if the cache has several kernels of this name, load one entry by its path",
                    list.least_arguments, arguments.size()),
        "it has a 1 or a None compiled in");
  }
  if (const std::optional<Choice> choice = chooser.choose()) return *choice;
  if (list.entries.front().rules) {
    chooser.refuse("no variant in the bundle fits these arguments; export one that does");
  }

  const std::vector<Argument> kept = without_folded(arguments);
  if (const std::optional<Choice> choice = Chooser(list, kept).choose()) {
    if (lines_up_one_way(list.entries[choice->index].variant.parameters, arguments)) {
      return {.index = choice->index, .drops_folded = true};
    }
    chooser.refuse(
        "Triton folded some arguments that were 1 or None, and a cache does not say which; give "
        "the parameters' names, or export a bundle");
  }
  chooser.refuse(
      "no variant fits these arguments (constexprs are not passed, and Triton compiles in a 1, a "
      "None and multiples of 16); run these in Python first, or export a bundle");
}

}  // namespace stoker::triton
