#pragma once

#include "stoker/operation.hpp"

namespace stoker {

#pragma GCC visibility push(default)

/// A number in the type of a kernel's parameter, for programs whose numbers have no type of their
/// own. It throws unless the number fits: a float type rounds it, but never to infinity or zero. It
/// also throws where a binary does not say whether the parameter is an integer or a float. If the
/// parameter is no number, it is the launch that refuses the result.
Argument number_argument(const Scalar& number, const Parameter& parameter);

}  // namespace stoker

#pragma GCC visibility pop
