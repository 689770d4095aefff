// Transfers between buffers and ordinary host memory.
//
// A driver copies ordinary memory through pinned memory on one thread, which is several times
// slower than the bus, and may block while it does. So Stoker does that step itself.

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <utility>

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/lists/capture.hpp"
#include "runtime/queues/submit.hpp"
#include "runtime/queues/timeline.hpp"
#include "runtime/trace/trace.hpp"
#include "support/copy_memory.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/workers.hpp"

namespace stoker {
namespace {

using runtime::Access;
using runtime::Timeline;

constexpr std::size_t small_write = 64 * kib;
constexpr std::size_t piece_size = 2 * mib;  // Smaller ones contend for the driver.
constexpr std::size_t most_threads = 16;     // Enough to fill PCIe 5.

std::atomic<unsigned> thread_limit{0};

std::size_t threads_for(std::size_t size) {
  if (size < 4 * piece_size) return 1;
  std::size_t limit = thread_limit;
  if (limit == 0) {
    cpu_set_t allowed;
    const bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    limit = known ? CPU_COUNT(&allowed) : most_threads;
  }
  // Waking a thread costs about as much as a piece does.
  return std::min({limit, most_threads, std::max<std::size_t>(size / (4 * piece_size), 2)});
}

// What follows cannot be interrupted, so the work ahead of it is waited for in a way that can.
void wait_for_earlier_work(Timeline& timeline, const Buffer& buffer, bool writes) {
  if (!runtime::has_interrupt_check()) return;
  runtime::use_of(buffer, writes).history->order_before(timeline, writes);
  if (const auto end = timeline.marker_covering_all()) end->wait_interruptibly();
}

// A CPU's driver is given the caller's own memory, so no wait may end before the copy does.
void copy_unstaged(Timeline& timeline, const Buffer& buffer, const std::byte* host, Location to) {
  wait_for_earlier_work(timeline, buffer, to == Location::device);
  timeline.enqueue(runtime::host_copy(buffer, host, {}, to));
  if (const auto end = timeline.marker_covering_all()) end->wait();
  timeline.report_errors(to == Location::host ? Access::shared(buffer).get() : nullptr);
}

// Pinned memory that one thread passes pieces through.
class Stage {
 public:
  Stage(Timeline& timeline, std::size_t size)
      : timeline_(timeline),
        pinned_(Access::device(timeline.device()).allocate(size, {.kind = MemoryKind::host})),
        data_(static_cast<std::byte*>(Access::shared(pinned_)->memory->map())) {}

  void upload(const Buffer& to, std::span<const std::byte> from) const {
    wait();
    copy_past_cache(data_, from.data(), from.size());
    runtime::submit(timeline_,
                    host_copy(to, data_, runtime::use_of(pinned_, false), Location::device));
  }

  void start_download(std::span<std::byte> to, const Buffer& from) {
    runtime::submit(timeline_,
                    host_copy(from, data_, runtime::use_of(pinned_, true), Location::host));
    target_ = to;
  }

  void finish_download() {
    if (target_.empty()) return;
    wait();
    copy_past_cache(target_.data(), data_, target_.size());
    target_ = {};
  }

  /// Marks the copy just submitted, so that wait() does not also wait for later ones.
  void mark() const { Access::shared(pinned_)->history.pending(); }

 private:
  void wait() const {
    for (const auto& marker : Access::shared(pinned_)->history.pending())
      marker->wait_interruptibly();
  }

  Timeline& timeline_;
  Buffer pinned_;
  std::byte* data_;
  std::span<std::byte> target_;
};

// Shares a transfer out among threads.
class Pieces {
 public:
  Pieces(std::size_t size, std::size_t threads, Location to)
      : size_(size), threads_(threads), to_(to) {}

  /// An offset and a size, which is 0 at the end.
  std::pair<std::size_t, std::size_t> take() {
    std::size_t offset = next_;
    while (!next_.compare_exchange_weak(offset, offset + size_at(offset))) {
    }
    return {offset, size_at(offset)};
  }

 private:
  // The bus is idle while an upload's first pieces are staged, and a download's last. So those are
  // smaller.
  std::size_t size_at(std::size_t offset) const {
    const std::size_t share = (to_ == Location::device ? offset : size_ - offset) / threads_;
    const std::size_t tapered = std::clamp(share - share % (64 * kib), piece_size / 4, piece_size);
    return std::min(size_ - offset, threads_ > 1 ? tapered : piece_size);
  }

  std::size_t size_;
  std::size_t threads_;
  Location to_;
  std::atomic<std::size_t> next_{0};
};

// Calls `move(stage, offset, size)` for each piece. Each thread has two stages, so that it fills or
// empties one while the other is on the bus.
template <class Move>
void for_each_piece(Timeline& timeline, std::size_t size, Location to, Move move) {
  const std::size_t threads = threads_for(size);
  Pieces pieces(size, threads, to);
  const auto work = [&] {
    std::array<std::optional<Stage>, 2> stages;
    for (std::size_t turn = 0;; ++turn) {
      const auto [offset, length] = pieces.take();
      if (length == 0) break;
      std::optional<Stage>& stage = stages[turn % 2];
      if (!stage) stage.emplace(timeline, std::min(size, piece_size));
      move(*stage, offset, length);
      if (size > piece_size) stage->mark();
    }
    for (std::optional<Stage>& stage : stages) {
      if (stage) stage->finish_download();
    }
  };
  threads == 1 ? work() : run_together(threads, work);
}

void check_transfer(Timeline& timeline, const Buffer& buffer, std::size_t host_size,
                    std::string_view operation) {
  check_buffer_on(timeline.device(), buffer, operation);
  if (buffer.size() != host_size) {
    bad_input("{}: the buffer has {} bytes and the host memory {}; use sub() to copy a part",
              operation, buffer.size(), host_size);
  }
}

}  // namespace

void set_thread_limit(unsigned threads) { thread_limit = threads; }

void Queue::write_bytes(const Buffer& to, std::span<const std::byte> from) const {
  check_transfer(*timeline_, to, from.size(), "write");
  if (from.empty()) return;
  const runtime::HostSpan span("call", "write");
  // Waiting is needless for a few bytes, and impossible for work that does not start yet.
  if (from.size() <= small_write || runtime::Capture::on(*timeline_) != nullptr ||
      timeline_->would_hold_back(runtime::use_of(to, true))) {
    Stage(*timeline_, from.size()).upload(to, from);
  } else if (device().properties().type == DeviceType::cpu) {
    copy_unstaged(*timeline_, to, from.data(), Location::device);
  } else {
    for_each_piece(*timeline_, from.size(), Location::device,
                   [&](Stage& stage, std::size_t offset, std::size_t size) {
                     stage.upload(to.sub(offset, size), from.subspan(offset, size));
                   });
  }
}

void Queue::read_bytes(std::span<std::byte> to, const Buffer& from) const {
  runtime::check_not_capturing("read");
  check_transfer(*timeline_, from, to.size(), "read");
  if (to.empty()) return;
  const runtime::HostSpan span("call", "read");
  const runtime::Allocation* const source = Access::shared(from).get();
  if (device().properties().type == DeviceType::cpu) {
    return copy_unstaged(*timeline_, from, to.data(), Location::host);
  }
  if (threads_for(to.size()) > 1) wait_for_earlier_work(*timeline_, from, false);
  for_each_piece(*timeline_, to.size(), Location::host,
                 [&](Stage& stage, std::size_t offset, std::size_t size) {
                   stage.finish_download();
                   stage.start_download(to.subspan(offset, size), from.sub(offset, size));
                 });
  timeline_->report_errors(source);
}

}  // namespace stoker
