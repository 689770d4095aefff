// The collectives that only move bytes.

#include "mpi/link.hpp"
#include "mpi/shards.hpp"

namespace stoker::mpi {
namespace {

int count_of(const ByteRange& range) { return static_cast<int>(range.size); }

// Moves a piece between two ranks, which may be one. MPI does that copy too, since only it knows
// whether the addresses are the device's.
int hand_over(const Group& group, const Piece& piece, int sender, const void* from, int receiver,
              void* to) {
  const bool sends = group.rank() == sender;
  const bool receives = group.rank() == receiver;
  return MPI_Sendrecv(from, sends ? count_of(piece.whole) : 0, MPI_BYTE,
                      sends ? receiver : MPI_PROC_NULL, 0, to, receives ? count_of(piece.whole) : 0,
                      MPI_BYTE, receives ? sender : MPI_PROC_NULL, 0, group.handle(),
                      MPI_STATUS_IGNORE);
}

}  // namespace

Array Communicator::broadcast(const Array& x, int root) const {
  const Group& group = link_->group();
  const std::vector<Offer> offers = group.announce(fmt::format("broadcast from {}", root), x);
  const Offer& whole = array_on("broadcast", offers, root);
  const bool is_root = rank() == root;
  Array from;
  Array to;
  group.together("broadcast", [&] {
    from = link_->ready(is_root ? x : Array{});
    if (!is_root) to = link_->allocate(whole.shape, whole.dtype);
  });
  std::vector<std::size_t> bytes(size());
  bytes[root] = bytes_of(whole.shape, whole.dtype);
  const auto call = [&](const Piece& piece, void* source, void* target) {
    return MPI_Bcast(is_root ? source : target, count_of(piece.whole), MPI_BYTE, root,
                     group.handle());
  };
  link_->move({"broadcast", link_->pieces(bytes), {from}, {to}, call});
  return is_root ? x : to;
}

Array Communicator::scatter(const Array& x, int root, std::optional<std::size_t> rows) const {
  const Group& group = link_->group();
  const std::string name = fmt::format("scatter from {} {} rows", root, rows ? "with" : "without");
  const Shards shards = requested_shards(group.announce(name, x, rows), root);
  Array from;
  Array to;
  group.together("scatter", [&] {
    from = link_->ready(rank() == root ? x : Array{});
    to = link_->allocate(shards.shape_on(rank()), shards.dtype);
  });
  const auto call = [&](const Piece& piece, void* source, void* target) {
    if (piece.counts.empty()) return hand_over(group, piece, root, source, piece.owner, target);
    return MPI_Scatterv(source, piece.counts.data(), piece.offsets.data(), MPI_BYTE, target,
                        count_of(piece.own), MPI_BYTE, root, group.handle());
  };
  link_->move({"scatter", link_->pieces(shards.bytes()), {from}, {to, &Piece::own}, call});
  return to;
}

Array Communicator::gather(const Array& x, int root) const {
  const Group& group = link_->group();
  const std::vector<Offer> offers = group.announce(fmt::format("gather to {}", root), x);
  array_on("gather", offers, root);
  const Shards shards = offered_shards("gather", offers);
  Array from;
  Array to;
  group.together("gather", [&] {
    from = link_->ready(x);
    if (rank() == root) to = link_->allocate(shards.shape, shards.dtype);
  });
  const auto call = [&](const Piece& piece, void* source, void* target) {
    if (piece.counts.empty()) return hand_over(group, piece, piece.owner, source, root, target);
    return MPI_Gatherv(source, count_of(piece.own), MPI_BYTE, target, piece.counts.data(),
                       piece.offsets.data(), MPI_BYTE, root, group.handle());
  };
  link_->move({"gather", link_->pieces(shards.bytes()), {from, &Piece::own}, {to}, call});
  return to;
}

void gather_everywhere(const Link& link, std::string_view operation, const Shards& shards,
                       const Array& own, const Array& whole) {
  const Group& group = link.group();
  const auto call = [&](const Piece& piece, void* source, void* target) {
    if (piece.counts.empty()) {
      // An all-gather with one sender would pass it round a ring, a rank at a time.
      check(hand_over(group, piece, piece.owner, source, piece.owner, target), operation);
      return MPI_Bcast(target, count_of(piece.whole), MPI_BYTE, piece.owner, group.handle());
    }
    return MPI_Allgatherv(source, count_of(piece.own), MPI_BYTE, target, piece.counts.data(),
                          piece.offsets.data(), MPI_BYTE, group.handle());
  };
  link.move({operation, link.stripes(shards.bytes()), {own, &Piece::own}, {whole}, call});
}

Array Communicator::all_gather(const Array& x) const {
  const Group& group = link_->group();
  const Shards shards = offered_shards("all_gather", group.announce("all_gather", x));
  Array from;
  Array to;
  group.together("all_gather", [&] {
    from = link_->ready(x);
    to = link_->allocate(shards.shape, shards.dtype);
  });
  gather_everywhere(*link_, "all_gather", shards, from, to);
  return to;
}

}  // namespace stoker::mpi
