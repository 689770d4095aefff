#pragma once

// NumPy's .npy format, versions 1 to 3.

#include <cstddef>
#include <span>
#include <vector>

#include "stoker/dtype.hpp"
#include "support/files.hpp"

namespace stoker::formats {

struct NpyHeader {
  DType dtype = DType::float32;
  std::vector<std::size_t> shape{};
  bool fortran_order = false;
  bool swapped = false;  ///< The file's byte order is not this machine's.

  /// Bytes of data. It does not overflow for a header that read_npy_header returned.
  std::size_t data_size() const;
};

/// Leaves the file at its data. Where the file's size is known, it is sure to hold all the data.
NpyHeader read_npy_header(InputFile& file);

/// Fills `bytes`, a whole number of elements, with the next data in this machine's byte order.
void read_npy_data(InputFile& file, const NpyHeader& header, std::span<std::byte> bytes);

/// NumPy has no bfloat16, so that is written as ml_dtypes writes it: two bytes of no type.
void write_npy_header(OutputFile& file, const NpyHeader& header);

}  // namespace stoker::formats
