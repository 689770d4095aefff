#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "mpi/group.hpp"
#include "mpi/pieces.hpp"

namespace stoker::mpi {

/// A rank's side of a transfer: a contiguous array or null, and its range in each piece.
struct Terminal {
  Array array{};
  ByteRange Piece::* range = &Piece::whole;
};

struct Transfer {
  std::string_view operation;
  std::vector<Piece> pieces;
  Terminal from;
  Terminal to;
  /// Makes the MPI call for a piece, and returns its status.
  std::function<int(const Piece& piece, void* from, void* to)> call;
  /// The call reads the bytes on the host, whatever MPI knows of the device.
  bool on_host = false;
};

/// Connects a rank's device to a group.
class Link {
 public:
  Link(MPI_Comm ranks, const CommunicatorOptions& options);

  const Group& group() const { return group_; }
  Device device() const { return copies_->device(); }
  bool is_direct() const { return direct_; }

  std::vector<Piece> pieces(std::span<const std::size_t> shard_bytes) const {
    return cut_into_pieces(shard_bytes, group_.rank(), piece_bytes_);
  }
  std::vector<Piece> stripes(std::span<const std::size_t> shard_bytes) const {
    return cut_into_stripes(shard_bytes, group_.rank(), piece_bytes_);
  }

  // These three can fail on one rank alone, so they belong in Group::together.

  /// Throws unless `x` is null or on this rank's device.
  void check_device(const Array& x) const;
  /// `x`, which may be null, made contiguous, once the default queue's work is done.
  Array ready(const Array& x) const;
  /// Idle memory that MPI can write with as few copies as the device allows.
  Array allocate(const Shape& shape, DType dtype) const;

  /// Moves every piece, and returns when the device has them. It does not use the default queue,
  /// so work there goes on meanwhile.
  void move(const Transfer& transfer) const;

 private:
  Group group_;
  std::size_t piece_bytes_;
  std::optional<Queue> copies_;
  bool direct_ = false;
};

struct Shards;

/// Joins the ranks' contiguous `own` arrays into each one's `whole`.
void gather_everywhere(const Link& link, std::string_view operation, const Shards& shards,
                       const Array& own, const Array& whole);

}  // namespace stoker::mpi
