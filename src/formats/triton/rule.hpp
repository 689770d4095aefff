#pragma once

// The integer expressions in a bundle: a variant's grid, and when it applies.

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "stoker/triton_variant.hpp"

namespace stoker::formats {

class JsonValue;

class TritonRule {
 public:
  /// The value of the parameter at an index.
  using Lookup = std::function<std::int64_t(std::size_t)>;

  /// From a number, the name of an integer parameter, or `[operation, operands...]`.
  TritonRule(const JsonValue& json, std::span<const triton::Parameter> parameters);

  /// With Python's meaning. Throws on overflow and on division by zero.
  std::int64_t evaluate(const Lookup& lookup) const;
  const std::string& text() const { return text_; }

  struct Operation;

 private:
  const Operation* operation_ = nullptr;
  std::vector<TritonRule> operands_;
  bool is_parameter_ = false;
  std::int64_t value_ = 0;  // A number, or a parameter's index.
  std::string text_;
};

}  // namespace stoker::formats
