// Adds values of shape (outer, count, inner) to a target of shape (outer, bounds.size, inner). No
// two work items add to one element, so the sums need no atomics and have the same bits on each
// run. The `put` kernels store the values instead, of which the last for each index stays.

#include "query/terms.h"

#include "query/index.h"

typedef struct {
  long outer;
  long count;
  long inner;
  long share;
  long target_start;
  long indices_start;
  long values_start;
  long values_step;  // 0 where one value stands for all.
} Scatter;

INLINE void add_to(global Output* element, Term term) {
  *element = output_of(term_of_output(*element) + term);
}

INLINE void combine(global Output* element, Input value, bool replaces) {
  const Term term = term_of_input(value);
  if (replaces) {
    *element = output_of(term);
  } else {
    add_to(element, term);
  }
}

// Each item goes through all the indices in order, for `share` columns of one outer index.
INLINE void in_order(const Scatter s, const Bounds bounds, global Output* target,
                     global const Index* indices, global const Input* values, global long* faults,
                     bool replaces) {
  const long strips = (s.inner + s.share - 1) / s.share;
  const long outer = get_global_id(0) / strips;
  if (outer >= s.outer) return;
  const long column = get_global_id(0) % strips * s.share;
  const long columns = min(s.share, s.inner - column);
  target += s.target_start + outer * bounds.size * s.inner + column;
  values += s.values_start + (outer * s.count * s.inner + column) * s.values_step;
  bool in_range = true;
  for (long i = 0; s.inner == 1 && i < s.count; ++i) {
    const long index = wrapped_index(indices[s.indices_start + i], bounds);
    in_range &= index != bounds.size;
    if (index != bounds.size) combine(target + index, values[i * s.values_step], replaces);
  }
  for (long i = 0; !in_range && i < s.count; ++i)
    checked_index(indices[s.indices_start + i], bounds, faults);
  for (long i = 0; s.inner != 1 && i < s.count; ++i, values += s.inner * s.values_step) {
    const long index = checked_index(indices[s.indices_start + i], bounds, faults);
    if (index == bounds.size) continue;
    for (long j = 0; j < columns; ++j) {
      combine(target + index * s.inner + j, values[j * s.values_step], replaces);
    }
  }
}

kernel void scatter_in_order(const Scatter s, const Bounds bounds, global Output* target,
                             global const Index* indices, global const Input* values,
                             global long* faults) {
  in_order(s, bounds, target, indices, values, faults, false);
}

kernel void put_in_order(const Scatter s, const Bounds bounds, global Output* target,
                         global const Index* indices, global const Input* values,
                         global long* faults) {
  in_order(s, bounds, target, indices, values, faults, true);
}

kernel void scatter_keys(const Scatter s, const Bounds bounds, global const Index* indices,
                         global STORED(KEY) * keys, global long* faults) {
  const long i = get_global_id(0);
  if (i < s.count) keys[i] = checked_index(indices[s.indices_start + i], bounds, faults);
}

// Each item takes `share` sorted keys for one column, and adds up each run of equal ones. The next
// item may continue its last run, so that goes to a shorter list, for the next launch. The first
// launch reads `values` through `order`, and later ones read `sums`.
kernel void scatter_sorted(const Scatter s, const Bounds bounds, global Output* target,
                           global const STORED(KEY) * keys, global const Input* values,
                           global const long* order, global const Term* sums, int is_first,
                           global STORED(KEY) * next_keys, global Term* next_sums) {
  const long pieces = (s.count + s.share - 1) / s.share;
  const long column = get_global_id(0) % s.inner;
  const long piece = get_global_id(0) / s.inner % pieces;
  const long outer = get_global_id(0) / s.inner / pieces;
  if (outer >= s.outer) return;
  target += s.target_start + outer * bounds.size * s.inner + column;
  const long end = min((piece + 1) * s.share, s.count);

  long key = keys[piece * s.share];
  Term sum = (Term)(-0.0f);
  for (long i = piece * s.share; i < end; ++i) {
    if ((long)keys[i] != key) {
      add_to(target + key * s.inner, sum);
      key = keys[i];
      sum = (Term)(-0.0f);
    }
    const long at = (outer * s.count + (is_first ? order[i] : i)) * s.inner + column;
    sum += is_first ? term_of_input(values[s.values_start + at * s.values_step]) : sums[at];
  }
  // Keys that are out of range sort last, so only a last run can have one.
  if (pieces == 1) {
    if (key != bounds.size) add_to(target + key * s.inner, sum);
  } else {
    if (outer == 0 && column == 0) next_keys[piece] = key;
    next_sums[get_global_id(0)] = sum;
  }
}

// The sort is stable, so the last of a run of equal keys came last among the indices.
kernel void put_sorted(const Scatter s, const Bounds bounds, global Output* target,
                       global const STORED(KEY) * keys, global const Input* values,
                       global const long* order) {
  const long column = get_global_id(0) % s.inner;
  const long i = get_global_id(0) / s.inner % s.count;
  const long outer = get_global_id(0) / s.inner / s.count;
  const long key = keys[i];
  if (outer >= s.outer || key == bounds.size) return;
  if (i + 1 < s.count && (long)keys[i + 1] == key) return;
  const long at = (outer * s.count + order[i]) * s.inner + column;
  combine(target + s.target_start + (outer * bounds.size + key) * s.inner + column,
          values[s.values_start + at * s.values_step], true);
}
