// The order in which the cells of C are visited.
#pragma once

namespace stoker::hopper {

// The column and row of a cell. It goes down a band of rows before moving right, so that tiles in
// flight share panels in L2. Every other band runs right to left, and so starts with the panels
// that are still there.
__device__ inline uint2 locate_in_bands(unsigned cell, unsigned rows, unsigned columns) {
  constexpr unsigned band_rows = 8;
  const unsigned band = cell / (band_rows * columns);
  const unsigned top = band * band_rows;
  const unsigned height = min(band_rows, rows - top);
  const unsigned in_band = cell - top * columns;
  const unsigned column = in_band / height;
  return {band % 2 == 0 ? column : columns - 1 - column, top + in_band % height};
}

}  // namespace stoker::hopper
