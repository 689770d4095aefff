#include "mpi/pieces.hpp"

#include <algorithm>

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

}  // namespace stoker::mpi
