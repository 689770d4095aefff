// Checked indices, of the integer type INDEX. Include dtype.h first.

#include "fault.h"

typedef STORED(INDEX) Index;

// What an index is checked against, and what an error says of it.
typedef struct {
  long size;
  long axis;
} Bounds;

// From 0, or `size` for an index that is out of range.
INLINE long wrapped_index(Index index, Bounds bounds) {
  const bool negative = IS_SIGNED(INDEX) && (long)index < 0;
  const long position = (long)index + (negative ? bounds.size : 0);
  return (ulong)position < (ulong)bounds.size ? position : bounds.size;
}

// The same, and it notes one that is out of range.
INLINE long checked_index(Index index, Bounds bounds, global long* faults) {
  const long position = wrapped_index(index, bounds);
  if (position != bounds.size) return position;
  // The lowest bit tells the host how to read the value. It is the same for every item.
  note_fault(faults, index, bounds.size, bounds.axis * 2 + IS_SIGNED(INDEX));
  return bounds.size;
}
