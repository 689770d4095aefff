#pragma once

// Whether a call gives an operation what its row says that it takes.

#include <optional>
#include <string_view>

#include "stoker/operation.hpp"

namespace stoker::ops {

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

}  // namespace stoker::ops
