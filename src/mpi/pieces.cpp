#include "mpi/pieces.hpp"

#include <algorithm>
#include <climits>
#include <numeric>

namespace stoker::mpi {

std::vector<Piece> cut_into_pieces(std::span<const std::size_t> shard_bytes, int rank,
                                   std::size_t limit) {
  const auto ranks = static_cast<int>(shard_bytes.size());
  std::vector<Piece> pieces;
  std::size_t start = 0;
  for (int first = 0, end = 0; first < ranks; first = end) {
    std::size_t size = shard_bytes[first];
    end = first + 1;
    while (size != 0 && end < ranks && size + shard_bytes[end] <= limit) size += shard_bytes[end++];

    if (size == shard_bytes[first]) {
      for (std::size_t done = 0; done < size; done += limit) {
        const std::size_t part = std::min(limit, size - done);
        pieces.push_back({.whole = {start + done, part},
                          .own = first == rank ? ByteRange{done, part} : ByteRange{},
                          .owner = first});
      }
    } else {
      Piece piece{.whole = {start, size},
                  .counts = std::vector<int>(ranks),
                  .offsets = std::vector<int>(ranks)};
      for (int other = first, offset = 0; other < end; offset += piece.counts[other++]) {
        piece.counts[other] = static_cast<int>(shard_bytes[other]);
        piece.offsets[other] = offset;
      }
      piece.own.size = piece.counts[rank];
      pieces.push_back(std::move(piece));
    }
    start += size;
  }
  return pieces;
}

std::vector<Piece> cut_into_stripes(std::span<const std::size_t> shard_bytes, int rank,
                                    std::size_t limit) {
  const std::size_t total = std::reduce(shard_bytes.begin(), shard_bytes.end());
  if (total <= limit || total > INT_MAX) return cut_into_pieces(shard_bytes, rank, limit);
  std::vector<std::size_t> left(shard_bytes.begin(), shard_bytes.end());
  std::vector<Piece> pieces;
  while (const std::size_t senders = left.size() - std::ranges::count(left, 0)) {
    const std::size_t share = std::max<std::size_t>(limit / senders, 1);
    Piece piece;
    std::size_t end = 0;
    for (int other = 0; other < std::ssize(left); ++other) {
      const std::size_t part = std::min({share, left[other], limit - piece.whole.size});
      end += shard_bytes[other];
      piece.counts.push_back(static_cast<int>(part));
      piece.offsets.push_back(static_cast<int>(piece.whole.size));
      piece.places.push_back(static_cast<int>(end - left[other]));
      if (other == rank) piece.own = {shard_bytes[other] - left[other], part};
      if (part != 0) piece.owner = other;
      piece.whole.size += part;
      left[other] -= part;
    }
    if (senders == 1) {
      const auto start = static_cast<std::size_t>(piece.places[piece.owner]);
      piece = {.whole = {start, piece.whole.size}, .own = piece.own, .owner = piece.owner};
    }
    pieces.push_back(std::move(piece));
  }
  return pieces;
}

}  // namespace stoker::mpi
