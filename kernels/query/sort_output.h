// What a launch of a sort writes: elements, and with ORDER their first positions. Between launches
// those take 32 bits if the rows are NARROW.

#if NARROW
typedef uint Position;
#else
typedef long Position;
#endif

// It mirrors SortOutput in query/sort_steps.hpp.
typedef struct {
  long y_start;
  long order_start;
  long keeps_elements;
  long is_last;
} Output;

INLINE void put(const Output* to, global Bits* y, global long* order, long place, Bits element,
                Position position) {
  if (!ORDER || to->keeps_elements) y[to->y_start + place] = element;
  if (ORDER && to->is_last) order[to->order_start + place] = position;
  if (ORDER && !to->is_last) ((global Position*)order)[place] = position;
}
