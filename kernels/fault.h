// Notes bad input for the host, which throws at its next wait or read; see
// runtime/faults/faults.hpp. Items need no atomics: whichever write last, the count has grown. Only
// `value` may differ among the items of one kernel, and it is a single word.
static inline void note_fault(volatile global long* record, long value, long detail, long other) {
  record[1] = value;
  record[2] = detail;
  record[3] = other;
  record[0] = record[0] + 1;
}
