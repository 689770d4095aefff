#pragma once

#include "stoker/array.hpp"

namespace stoker::ops {

/// cumsum for contiguous arrays that are not empty, and may be the same. It ends with a barrier.
void running_sums(const Queue& queue, const Array& x, const Array& y, std::size_t axis);

}  // namespace stoker::ops
