#pragma once

// The table of operations is the rows of these groups, each defined beside its code.

#include <span>
#include <string_view>

#include "stoker/operation.hpp"

namespace stoker::ops {

using Rows = std::span<const Operation>;

Rows elementwise_rows();

Rows making_rows();

Rows reduction_rows();

Rows query_rows();

Rows linalg_rows();

/// Throws unless the operation takes this many operands, and the attributes that are set.
void check_usage(const Operation& operation, std::size_t operands, const Options& options);

bool has_attributes(const Options& options);

/// Throws for an attribute that is set but not in `taken`, which is as Operation::attributes. With
/// no `taken` they are those of the row of that name, or none if there is no such row.
void check_attributes(std::string_view name, const Options& options,
                      std::optional<std::string_view> taken);

void check_operand_count(std::string_view name, std::size_t arity, std::size_t given);

/// These throw for an operand of the other kind.
const Array& array_operand(std::string_view name, const Operand& operand);
const Scalar& scalar_operand(std::string_view name, const Operand& operand);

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
