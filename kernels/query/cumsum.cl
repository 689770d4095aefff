// Running sums along the middle axis of (outer, length, inner), which is cut into segments. A first
// launch writes each segment's total. Once those hold their own running sums, a second starts each
// segment from the one before. x and y may be one array.

#include "query/terms.h"

#include "query/group_scan.h"

typedef struct {
  long outer;
  long length;
  long inner;
  long segments;
  long segment_length;
  long share;  // The segments that a work item takes, or with SHORT a group.
  long x_start;
  long y_start;
  long only_totals;
} Scan;

// Adding it changes nothing, not even the sign of a zero.
#define NOTHING ((Term)(-0.0f))

#if SHORT

// A group takes as many whole rows as fit in GROUP * SHARE elements, where `inner` is 1. They pass
// through local memory, so that its items read and write neighbours.
kernel GROUP_SIZE(GROUP) void cumsum(const Scan scan, global const Input* x, global Output* y,
                                     global Term* totals) {
  local Term terms[SPREAD(GROUP * SHARE)];
  const int item = get_local_id(0);
  const int length = scan.length;
  const long first_row = get_group_id(0) * scan.share;
  const long first = first_row * length;
  const int count = min(scan.outer - first_row, scan.share) * length;
  UNROLL for (int turn = 0; turn < SHARE; ++turn) {
    const int i = turn * GROUP + item;
    terms[SPREAD(i)] = i < count ? term_of_input(x[scan.x_start + first + i]) : NOTHING;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int start = item * length; start < count; start += GROUP * length) {
    Term sum = NOTHING;
    for (int i = start; i < start + length; i += 8) {
      Term next[8];
      UNROLL for (int j = 0; j < 8; ++j) next[j] = terms[SPREAD(min(i + j, start + length - 1))];
      UNROLL for (int j = 0; j < 8; ++j) {
        if (i + j < start + length) terms[SPREAD(i + j)] = sum += next[j];
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = item; i < count; i += GROUP)
    y[scan.y_start + first + i] = output_of(terms[SPREAD(i)]);
}

#elif GROUP > 1

// A group takes a segment of GROUP * SHARE elements, where `inner` is 1.
kernel GROUP_SIZE(GROUP) void cumsum(const Scan scan, global const Input* x, global Output* y,
                                     global Term* totals) {
  local Term terms[SPREAD(GROUP * SHARE)];
  local Term scratch[SCAN_SCRATCH];
  const int item = get_local_id(0);
  const long number = get_group_id(0);
  const long column = number % scan.segments * scan.segment_length;
  const long first = number / scan.segments * scan.length + column;
  const int length = min(scan.segment_length, scan.length - column);
  UNROLL for (int turn = 0; turn < SHARE; ++turn) {
    const int i = turn * GROUP + item;
    terms[SPREAD(i)] = i < length ? term_of_input(x[scan.x_start + first + i]) : NOTHING;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  Term sums[SHARE];
  Term sum = NOTHING;
  UNROLL for (int i = 0; i < SHARE; ++i) sums[i] = sum += terms[SPREAD(item * SHARE + i)];
  const Term before = sum_before(NOTHING, sum, scratch);
  const Term earlier = scan.only_totals || column == 0 ? NOTHING : totals[number - 1];
  if (scan.only_totals && item == GROUP - 1) totals[number] = before + sum;
  UNROLL for (int i = 0; i < SHARE; ++i) {
    terms[SPREAD(item * SHARE + i)] = earlier + (before + sums[i]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = item; !scan.only_totals && i < length; i += GROUP) {
    y[scan.y_start + first + i] = output_of(terms[SPREAD(i)]);
  }
}

#else

// An item takes up to STRIP neighbouring columns of each of its segments.
kernel void cumsum(const Scan scan, global const Input* x, global Output* y, global Term* totals) {
  const long strips = (scan.inner + STRIP - 1) / STRIP;
  const long first_piece = get_global_id(0) * scan.share;
  const long end = min(first_piece + scan.share, scan.outer * scan.segments * strips);
  for (long piece = first_piece; piece < end; ++piece) {
    const long number = piece / strips;
    const long column = piece % strips * STRIP;
    const long row = number % scan.segments * scan.segment_length;
    const long rows = min(scan.segment_length, scan.length - row);
    const int columns = STRIP == 1 ? 1 : min(scan.inner - column, (long)STRIP);
    long at = (number / scan.segments * scan.length + row) * scan.inner + column;
    global Term* total = totals + number * scan.inner + column;

    Term sums[STRIP];
    for (int j = 0; j < columns; ++j) sums[j] = NOTHING;
    if (scan.only_totals) {
      for (long i = 0; i < rows; ++i, at += scan.inner) {
        for (int j = 0; j < columns; ++j) sums[j] += term_of_input(x[scan.x_start + at + j]);
      }
      for (int j = 0; j < columns; ++j) total[j] = sums[j];
      continue;
    }
    // Kept apart from the sums, since a large total would swallow each small term.
    Term earlier[STRIP];
    for (int j = 0; j < columns; ++j) earlier[j] = row == 0 ? NOTHING : total[j - scan.inner];
    for (long i = 0; i < rows; ++i, at += scan.inner) {
      for (int j = 0; j < columns; ++j) {
        sums[j] += term_of_input(x[scan.x_start + at + j]);
        y[scan.y_start + at + j] = output_of(earlier[j] + sums[j]);
      }
    }
  }
}

#endif
