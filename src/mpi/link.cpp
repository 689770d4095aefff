#include "mpi/link.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>

#include "mpi/shards.hpp"
#include "support/numbers.hpp"

namespace stoker::mpi {
namespace {

// One GPU can appear under several back ends, and one CPU under several drivers, so only the
// devices of the best one's driver count.
Device device_at(int place) {
  const Device best = best_device();
  const char* named = std::getenv("STOKER_DEVICE");
  if (named != nullptr && std::string_view(named).find(':') != std::string_view::npos) return best;
  const auto kind = [](const Device& device) {
    const DeviceProperties& is = device.properties();
    return std::tuple(device.backend(), is.type, is.vendor, is.driver_version, is.unified_memory);
  };
  std::vector<Device> alike = devices();
  std::erase_if(alike, [&](const Device& device) { return kind(device) != kind(best); });
  return alike[place % alike.size()];
}

// This is asked of the library that is running, which need not be the one that we were built with.
bool mpi_knows_cuda() {
  auto* const query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  // Open MPI 4 answers for how it was built, even when the support has been turned off.
  const auto* const turned_on = static_cast<const bool*>(dlsym(RTLD_DEFAULT, "opal_cuda_support"));
  return query != nullptr && query() == 1 && (turned_on == nullptr || *turned_on);
}

/// Gives MPI an address for each piece of a Terminal: the array's own if MPI can use that, and
/// otherwise one of two pinned buffers, so that the device copies one while MPI moves the other.
class Window {
 public:
  Window(const Queue& queue, const Terminal& terminal, std::span<const Piece> pieces, bool direct)
      : queue_(queue), buffer_(terminal.array.buffer()), range_(terminal.range), pieces_(pieces) {
    if (buffer_.size() == 0) return;
    if (buffer_.kind() == MemoryKind::host) {
      in_place_ = buffer_.host_span().data();
    } else if (direct && buffer_.kind() == MemoryKind::device && buffer_.address() != nullptr) {
      in_place_ = static_cast<std::byte*>(buffer_.address());
    }
    if (in_place_ != nullptr) return;
    std::size_t largest = 0;
    for (const Piece& piece : pieces) largest = std::max(largest, (piece.*range_).size);
    for (std::size_t turn = 0; turn < std::min(stages_.size(), pieces.size()); ++turn)
      stages_[turn] = queue.device().allocate(largest, {.kind = MemoryKind::host});
  }

  /// Waits for the work that writes the array, on any queue.
  void wait_for_writers() const {
    std::array<std::byte, 1> first{};
    if (in_place_ != nullptr && buffer_.kind() == MemoryKind::device)
      queue_.read(first, buffer_.sub(0, 1));
  }

  /// Waits for the copy that last used that address.
  void* address(std::size_t index) const {
    if (is_staged(index)) return stage(index).host_span().data();
    return in_place_ == nullptr ? nullptr : in_place_ + range(index).start;
  }

  void start_download(std::size_t index) const {
    if (is_staged(index)) queue_.copy(stage(index), part(index));
  }

  void start_upload(std::size_t index) const {
    if (!is_staged(index)) return;
    const Piece& piece = pieces_[index];
    if (piece.places.empty()) return queue_.copy(part(index), stage(index));
    for (std::size_t rank = 0; rank < piece.places.size(); ++rank) {
      const int count = piece.counts[rank];
      queue_.copy(buffer_.sub(piece.places[rank], count),
                  stage(index).sub(piece.offsets[rank], count));
    }
  }

  /// The piece as it lies at address(): a stripe is packed in a stage, and spread in the array.
  Piece layout(std::size_t index) const {
    Piece piece = pieces_[index];
    if (!piece.places.empty() && !is_staged(index)) piece.offsets = piece.places;
    return piece;
  }

 private:
  bool is_staged(std::size_t index) const {
    return stages_[0] && index < pieces_.size() && range(index).size != 0;
  }
  const ByteRange& range(std::size_t index) const { return pieces_[index].*range_; }
  Buffer part(std::size_t index) const {
    return buffer_.sub(range(index).start, range(index).size);
  }
  Buffer stage(std::size_t index) const { return stages_[index % 2].sub(0, range(index).size); }

  const Queue& queue_;
  Buffer buffer_;
  ByteRange Piece::* range_;
  std::span<const Piece> pieces_;
  std::byte* in_place_ = nullptr;
  std::array<Buffer, 2> stages_;
};

}  // namespace

Link::Link(MPI_Comm ranks, const CommunicatorOptions& options)
    : group_(ranks), piece_bytes_(options.piece_bytes) {
  group_.announce(fmt::format("Communicator with pieces of {} bytes", piece_bytes_));
  if (piece_bytes_ == 0 || piece_bytes_ % sizeof(double) != 0 || piece_bytes_ > gib) {
    refuse("Communicator: piece_bytes is {}; give a multiple of 8, up to {}", piece_bytes_, gib);
  }
  const int place = group_.place_on_node();
  group_.together("Communicator", [&] {
    const Device chosen = options.device ? *options.device : device_at(place);
    copies_ = chosen.create_queue({.copy_only = true});
    direct_ = options.direct.value_or(chosen.backend() == "cuda" && mpi_knows_cuda());
  });
}

void Link::check_device(const Array& x) const {
  if (!x.is_null() && x.device() != device()) {
    refuse("the array is on {}, but the rank's device is {}; make it on Communicator::device()",
           x.device().id(), device().id());
  }
}

Array Link::ready(const Array& x) const {
  check_device(x);
  Array dense = x.is_contiguous() ? x : x.copy();
  device().queue().wait();
  return dense;
}

Array Link::allocate(const Shape& shape, DType dtype) const {
  const bool is_cpu = device().properties().type == DeviceType::cpu;
  const MemoryKind kind = is_cpu && !direct_ ? MemoryKind::host : MemoryKind::device;
  return {device().allocate(bytes_of(shape, dtype), {.kind = kind}), dtype, shape};
}

void Link::move(const Transfer& transfer) const {
  const std::vector<Piece>& pieces = transfer.pieces;
  std::optional<Window> from;
  std::optional<Window> to;
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    void* source = nullptr;
    void* target = nullptr;
    group_.together(transfer.operation, [&] {
      if (index == 0) {
        from.emplace(*copies_, transfer.from, pieces, direct_ && !transfer.on_host);
        to.emplace(*copies_, transfer.to, pieces, direct_ && !transfer.on_host);
        from->wait_for_writers();
        from->start_download(0);
      }
      source = from->address(index);
      target = to->address(index);
      if (index > 0) to->start_upload(index - 1);
      from->start_download(index + 1);
    });
    check(transfer.call(to->layout(index), source, target), transfer.operation);
  }
  if (pieces.empty()) return;
  group_.together(transfer.operation, [&] {
    to->start_upload(pieces.size() - 1);
    copies_->wait();
  });
}

}  // namespace stoker::mpi
