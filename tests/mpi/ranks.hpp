#pragma once

#include <cstring>
#include <vector>

#include "stoker/mpi.hpp"
#include "stoker/stoker.hpp"
#include "support/testing.hpp"

/// Every rank runs every test, and no test leaves early on one rank alone.
const sk::mpi::Communicator& world();

using Bytes = std::vector<std::byte>;

inline Bytes contents(const sk::Array& array) {
  Bytes bytes(array.size() * sk::size_of(array.dtype()));
  array.copy_bytes_to(bytes);
  return bytes;
}

inline testing::AssertionResult same(const sk::Array& found, const sk::Array& expected) {
  if (found.dtype() != expected.dtype() || found.shape() != expected.shape()) {
    return testing::AssertionFailure()
           << "it is " << sk::name_of(found.dtype()) << " " << sk::to_string(found.shape());
  }
  return testing::AssertionResult(contents(found) == contents(expected)) << "the elements differ";
}

/// An array of bytes that depend on their position and the seed. For bool they are 0 or 1.
inline sk::Array noise(const sk::Shape& shape, sk::DType dtype, std::uint64_t seed = 1) {
  std::size_t size = sk::size_of(dtype);
  for (const std::size_t axis : shape) size *= axis;
  Bytes bytes(size);
  for (std::byte& byte : bytes) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    byte = static_cast<std::byte>(seed >> (dtype == sk::DType::boolean ? 63 : 56));
  }
  return sk::from_bytes(world().device(), bytes, shape, dtype);
}

/// This rank's rows of an array, given each rank's count.
inline sk::Array own_rows(const sk::Array& whole, const std::vector<int>& rows) {
  int start = 0;
  for (int rank = 0; rank < world().rank(); ++rank) start += rows[rank];
  return whole.slice(0, {start, start + rows[world().rank()]});
}
