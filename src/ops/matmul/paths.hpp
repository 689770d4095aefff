#pragma once

#include "ops/matmul/problem.hpp"

namespace stoker::ops {

/// The first path that suits the problem.
const MatmulPath& choose_path(const MatmulProblem& problem);

/// Queues the product on that path, or on a later one if memory is short.
void dispatch(const MatmulProblem& problem);

/// The form that this device's paths have for a contiguous matrix, or null.
Buffer prepare_form(const Queue& queue, const Array& matrix, Side side);

}  // namespace stoker::ops
