#pragma once

#include <cstdint>
#include <optional>

#include "formats/source/tokens.hpp"

namespace stoker::formats {

/// The value of an integer expression by the rules of `#if`. Nothing if it is malformed, holds a
/// name or divides by zero.
std::optional<std::int64_t> evaluate(Tokens expression);

}  // namespace stoker::formats
