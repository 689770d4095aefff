#include "mpi/shards.hpp"

#include <algorithm>
#include <numeric>

namespace stoker::mpi {
namespace {

void check_has_rows(std::string_view operation, const Offer& offer) {
  if (offer.shape.empty()) refuse("{}: the shape () has no rows; reshape it to (1,)", operation);
}

}  // namespace

Slice shard(std::size_t rows, int rank, int ranks) {
  if (rank < 0 || rank >= ranks) refuse("shard: there is no rank {} among {}", rank, ranks);
  const auto start = [&](std::size_t index) {
    return static_cast<std::ptrdiff_t>(rows / ranks * index + std::min(index, rows % ranks));
  };
  return {start(rank), start(rank + 1)};
}

std::size_t bytes_of(const Shape& shape, DType dtype) {
  return std::accumulate(shape.begin(), shape.end(), size_of(dtype), std::multiplies<>{});
}

Shape Shards::shape_on(int rank) const {
  Shape part = shape;
  part[0] = rows[rank];
  return part;
}

std::vector<std::size_t> Shards::bytes() const {
  std::vector<std::size_t> sizes(rows.size());
  for (int rank = 0; rank < std::ssize(rows); ++rank) sizes[rank] = bytes_of(shape_on(rank), dtype);
  return sizes;
}

const Offer& array_on(std::string_view operation, std::span<const Offer> offers, int rank) {
  if (rank < 0 || rank >= std::ssize(offers)) {
    refuse("{}: the root is {}, but the ranks are 0 to {}", operation, rank, offers.size() - 1);
  }
  if (!offers[rank].has_array) {
    refuse("{}: the array on rank {} is null; assign one, which may be empty", operation, rank);
  }
  return offers[rank];
}

void check_alike(std::string_view operation, std::span<const Offer> offers,
                 std::size_t first_axis) {
  const Offer& first = array_on(operation, offers, 0);
  const std::size_t skipped = std::min(first_axis, first.shape.size());
  for (int rank = 1; rank < std::ssize(offers); ++rank) {
    const Offer& other = array_on(operation, offers, rank);
    if (other.dtype == first.dtype && other.shape.size() == first.shape.size() &&
        std::equal(other.shape.begin() + skipped, other.shape.end(),
                   first.shape.begin() + skipped)) {
      continue;
    }
    refuse("{}: rank 0 has {} {}, but rank {} has {} {}; give one type and {}", operation,
           name_of(first.dtype), to_string(first.shape), rank, name_of(other.dtype),
           to_string(other.shape),
           first_axis == 0 ? "one shape" : "shapes that differ only in their rows");
  }
}

Shards offered_shards(std::string_view operation, std::span<const Offer> offers) {
  check_alike(operation, offers, 1);
  check_has_rows(operation, offers[0]);
  Shards shards{offers[0].dtype, offers[0].shape, {}};
  for (const Offer& offer : offers) shards.rows.push_back(offer.shape[0]);
  shards.shape[0] = std::accumulate(shards.rows.begin(), shards.rows.end(), std::size_t{0});
  return shards;
}

Shards requested_shards(std::span<const Offer> offers, int root) {
  const Offer& whole = array_on("scatter", offers, root);
  check_has_rows("scatter", whole);
  const auto ranks = static_cast<int>(offers.size());
  Shards shards{whole.dtype, whole.shape, {}};
  std::size_t left = whole.shape[0];
  for (int rank = 0; rank < ranks; ++rank) {
    const Slice even = shard(whole.shape[0], rank, ranks);
    const std::size_t rows = offers[rank].rows.value_or(*even.stop - *even.start);
    if (rows > left || (rank == ranks - 1 && rows != left)) {
      refuse("scatter: rank {} asks for {} rows, but {} of the shape {} are left; share them all",
             rank, rows, left, to_string(whole.shape));
    }
    shards.rows.push_back(rows);
    left -= rows;
  }
  return shards;
}

}  // namespace stoker::mpi
