#pragma once

// Whether one variant is right for some arguments.

#include <span>
#include <string>

#include "formats/triton/entry.hpp"
#include "stoker/argument.hpp"

namespace stoker::triton {

using Entry = formats::TritonEntry;
using Arguments = std::span<const Argument>;

struct Fit {
  enum class Fault : std::uint8_t { none, count, type, range, multiple, descriptor, where };

  Fault fault = Fault::none;
  std::size_t argument = 0;
  /// The arguments that Triton itself would have folded, or given a narrower type.
  std::size_t slack = 0;

  bool holds() const { return fault == Fault::none; }
  /// Whether all that is wrong, if anything, is a specialisation on values.
  bool types_agree() const { return holds() || fault >= Fault::multiple; }
};

Fit fit_of(const Entry& entry, Arguments arguments);

/// What is wrong, for a fit that does not hold.
std::string explain(const Fit& fit, const Entry& entry, Arguments arguments);

/// For arguments whose types agree with the rule's variant.
std::int64_t evaluate(const formats::TritonRule& rule, Arguments arguments);

}  // namespace stoker::triton
