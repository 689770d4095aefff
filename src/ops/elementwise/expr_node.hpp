#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "stoker/operation.hpp"

namespace stoker::ops {

/// An operation on other nodes, or else a constant, or else an input.
struct ExprNode {
  const Operation* operation = nullptr;
  std::vector<std::shared_ptr<const ExprNode>> operands{};
  std::optional<Scalar> constant{};
  std::size_t input = 0;

  /// One more than the highest input under this node.
  std::size_t arity = 0;
  std::size_t depth = 0;
};

}  // namespace stoker::ops
