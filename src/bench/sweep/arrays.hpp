#pragma once

// Making a problem's arrays, and knowing beforehand whether they fit.

#include <string>

#include "stoker/sweep.hpp"

namespace stoker::bench {

/// "4096x64".
std::string shape_text(const Shape& shape);

/// In floating point, since a shape that someone typed may overflow any integer.
double count_of(const Shape& shape);
double bytes_of(const ArraySpec& spec);
/// Of the inputs and the output.
double bytes_of(const Problem& problem);

/// What could be allocated on the device now.
double room_on(const Device& device);

/// Why the arrays and their copies on the host cannot be held. Empty if they can.
std::string why_too_large(const Device& device, const Problem& problem);

}  // namespace stoker::bench
