#pragma once

// Which types operations compute in. `name` is the operation that errors speak of.

#include <algorithm>
#include <string_view>

#include "stoker/device.hpp"
#include "stoker/dtype.hpp"
#include "support/error.hpp"

namespace stoker::ops {

constexpr bool is_computable(DType type) {
  return type == DType::float32 || type == DType::float64;
}

inline void check_computable(std::string_view name, DType type, const Device& device) {
  if (!is_computable(type)) {
    fail(ErrorCode::unsupported, "{}: {} is not supported; give float32 or float64 arrays", name,
         name_of(type));
  }
  if (type == DType::float64 && !device.properties().float64) {
    fail(ErrorCode::unsupported, "{}: {} has no float64; use float32, or another device", name,
         device.id());
  }
}

/// NumPy's promotion of two computable types.
constexpr DType promote(DType a, DType b) { return std::max(a, b); }

}  // namespace stoker::ops
