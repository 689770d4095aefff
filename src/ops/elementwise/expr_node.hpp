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
  /// The operation's attributes, or null if it takes none.
  std::shared_ptr<const Options> options{};
  std::optional<Scalar> constant{};
  std::size_t input = 0;

  /// One more than the highest input under this node.
  std::size_t arity = 0;
  std::size_t depth = 0;

  bool is_reduction() const { return operation != nullptr && !operation->is_elementwise(); }
};

using ExprNodes = std::vector<std::shared_ptr<const ExprNode>>;

}  // namespace stoker::ops
