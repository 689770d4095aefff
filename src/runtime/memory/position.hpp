#pragma once

#include "stoker/buffer.hpp"
#include "support/numbers.hpp"

namespace stoker::runtime {

/// A number with the alignment of the buffer's first byte: its address, or else its offset.
inline std::uintptr_t position_of(const Buffer& buffer) {
  const void* address = buffer.address();
  return address != nullptr ? address_of(address) : buffer.offset();
}

}  // namespace stoker::runtime
