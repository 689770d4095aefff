#pragma once

// Cuts a transfer into pieces whose sizes and offsets fit MPI's `int`.

#include <cstddef>
#include <span>
#include <vector>

namespace stoker::mpi {

struct ByteRange {
  std::size_t start = 0;
  std::size_t size = 0;

  bool operator==(const ByteRange&) const = default;
};

/// A part of the whole array, which one MPI call moves.
struct Piece {
  ByteRange whole{};
  /// What this rank's shard has of it, from the start of that shard.
  ByteRange own{};
  /// For each rank, its bytes and where they start in the piece. Empty if only `owner` has any.
  std::vector<int> counts{};
  std::vector<int> offsets{};
  int owner = 0;
  /// For a stripe, where each rank's bytes start in the whole array. Its `whole` starts at 0.
  std::vector<int> places{};
};

/// The pieces of an array whose shards have these sizes. Each has at most `limit` bytes, and is
/// either several whole shards or a part of one. None is empty.
std::vector<Piece> cut_into_pieces(std::span<const std::size_t> shard_bytes, int rank,
                                   std::size_t limit);

/// Pieces that have a stripe of every shard that is left, so that all ranks send at once. An array
/// that fits one piece, or is too long for `int` places, is cut as by cut_into_pieces.
std::vector<Piece> cut_into_stripes(std::span<const std::size_t> shard_bytes, int rank,
                                    std::size_t limit);

}  // namespace stoker::mpi
