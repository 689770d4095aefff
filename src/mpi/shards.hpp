#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "mpi/group.hpp"

namespace stoker::mpi {

std::size_t bytes_of(const Shape& shape, DType dtype);

/// How the rows of an array are shared among the ranks.
struct Shards {
  DType dtype;
  /// Of the whole array.
  Shape shape;
  std::vector<std::size_t> rows;

  Shape shape_on(int rank) const;
  /// Of each rank's shard.
  std::vector<std::size_t> bytes() const;
};

// These throw for offers that do not fit. Every rank has the same offers, so all throw or none.

/// The offer of a rank that must have brought an array.
const Offer& array_on(std::string_view operation, std::span<const Offer> offers, int rank);

/// Checks that all brought arrays of one type, whose shapes agree from `first_axis` on.
void check_alike(std::string_view operation, std::span<const Offer> offers, std::size_t first_axis);

/// The shards that the ranks brought.
Shards offered_shards(std::string_view operation, std::span<const Offer> offers);

/// The shards that the ranks ask for, of the root's array.
Shards requested_shards(std::span<const Offer> offers, int root);

}  // namespace stoker::mpi
