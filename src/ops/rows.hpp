#pragma once

// The table of operations is the rows of these groups, each defined beside its code.

#include <span>
#include <string_view>

#include "ops/usage.hpp"

namespace stoker::ops {

using Rows = std::span<const Operation>;

Rows elementwise_rows();

Rows making_rows();

Rows reduction_rows();

Rows query_rows();

Rows linalg_rows();

/// The row of a function that takes one or two arrays, and then options.
#define STOKER_UNARY_ROW(function, takes)                                  \
  Operation {                                                              \
    .name = #function, .arity = 1, .attributes = (takes),                  \
    .run = [](std::span<const Operand> operands, const Options& options) { \
      return function(array_operand(#function, operands[0]), options);     \
    }                                                                      \
  }
#define STOKER_BINARY_ROW(function, takes)                                 \
  Operation {                                                              \
    .name = #function, .arity = 2, .attributes = (takes),                  \
    .run = [](std::span<const Operand> operands, const Options& options) { \
      return function(array_operand(#function, operands[0]),               \
                      array_operand(#function, operands[1]), options);     \
    }                                                                      \
  }

}  // namespace stoker::ops
