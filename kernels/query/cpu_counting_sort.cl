// Sorts long rows of 2 bytes on a CPU, by counting each key and then writing it that many times.

#define WIDTH 1
#include "query/key.h"

#define KEYS 65536

// Each item counts one of a row's parts.
kernel void counting_sort_count(global const Bits* x, long x_start, long length, long parts,
                                global uint* counts) {
  const long number = get_global_id(0);
  const long share = (length + parts - 1) / parts;
  const long begin = number % parts * share;
  const long end = min(begin + share, length);
  x += x_start + number / parts * length;
  counts += number * KEYS;
  for (int key = 0; key < KEYS; ++key) counts[key] = 0;
  for (long i = begin; i < end; ++i) ++counts[key_of(x[i])];
}

// Each item writes a row.
kernel void counting_sort_write(global const Bits* x, long x_start, global Bits* y, long y_start,
                                long length, long parts, global const uint* counts) {
  const long row = get_global_id(0);
  x += x_start + row * length;
  y += y_start + row * length;
  counts += row * parts * KEYS;
  global Bits* zeros = y;
  global Bits* nans = y;
  for (int key = 0; key < KEYS; ++key) {
    long count = 0;
    for (long part = 0; part < parts; ++part) count += counts[part * KEYS + key];
    if (key == SIGN_BIT) zeros = y;
    if (key == LAST_KEY) nans = y;
    const Bits bits = bits_of_key(key);
    for (long i = 0; i < count; ++i) y[i] = bits;
    y += count;
  }
  if (INFINITE != 0) copy_zeros_and_nans(x, length, zeros, nans);
}
