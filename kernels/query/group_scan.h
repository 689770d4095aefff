// Prefix sums over a group of GROUP items, a power of two. Define the type Term first.

#define SCAN_PART (GROUP < 16 ? GROUP : 16)
// The elements of local memory that it needs.
#define SCAN_SCRATCH (GROUP + GROUP / SCAN_PART)

// The sum of the values of the items before this one, added to `start`. Every item must call it,
// and a barrier must come between two calls.
INLINE Term sum_before(Term start, Term value, local Term* scratch) {
#if GROUP > 1
  const int item = get_local_id(0);
  const int part = item / SCAN_PART;
  scratch[item] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < GROUP / SCAN_PART) {
    Term sum = scratch[item * SCAN_PART];
    for (int i = 1; i < SCAN_PART; ++i) {
      sum += scratch[item * SCAN_PART + i];
      scratch[item * SCAN_PART + i] = sum;
    }
    scratch[GROUP + item] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < part; ++i) start += scratch[GROUP + i];
  if (item % SCAN_PART != 0) start += scratch[item - 1];
#endif
  return start;
}

// An index into local memory in which items that each own a run do not meet in one bank.
#define SPREAD(index) ((index) + (GROUP > 1 ? (index) / 32 : 0))
