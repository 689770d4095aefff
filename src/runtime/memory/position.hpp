#pragma once

#include "runtime/memory/allocation.hpp"
#include "stoker/buffer.hpp"
#include "support/numbers.hpp"

namespace stoker::runtime {

/// A number with the alignment of the buffer's first byte: its address, or else its offset in
/// the outermost `cl_mem`. Overlapping buffers start at one byte if theirs are equal.
inline std::uintptr_t position_of(const Buffer& buffer) {
  const void* address = buffer.address();
  if (address != nullptr) return address_of(address);
  return Access::shared(buffer)->memory->position().offset + buffer.offset();
}

}  // namespace stoker::runtime
