#pragma once

// DLPack's names for types and devices.

#include <dlpack/dlpack.h>

#include "stoker/dlpack.hpp"

namespace stoker::ops {

DLDataType dlpack_type(DType dtype);

/// Throws for a type that Stoker lacks.
DType dtype_from_dlpack(DLDataType type);

}  // namespace stoker::ops
