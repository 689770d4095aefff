// Copies and fills that stay on devices.

#include <algorithm>
#include <vector>

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/lists/capture.hpp"
#include "runtime/memory/position.hpp"
#include "runtime/queues/submit.hpp"
#include "runtime/queues/timeline.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"

namespace stoker {
namespace {

using runtime::Access;

void submit_copy(const Queue& queue, const Buffer& to, const Buffer& from) {
  runtime::Command command{.work = {backend::Copy{}}};
  command.add(to, true);
  command.add(from, false);
  runtime::submit(Access::state(queue), command);
}

void copy_through_host(const Queue& queue, const Buffer& to, const Buffer& from) {
  runtime::check_not_capturing("a copy through the host");
  const auto queue_for = [&](const Buffer& buffer) {
    return buffer.device() == queue.device() ? queue : buffer.device().create_queue();
  };
  const Queue reader = queue_for(from);
  const Queue writer = queue_for(to);
  queue.wait();
  std::vector<std::byte> piece(std::min(to.size(), 64 * mib));
  for (std::size_t offset = 0; offset < to.size(); offset += piece.size()) {
    piece.resize(std::min(piece.size(), to.size() - offset));
    reader.read(piece, from.sub(offset, piece.size()));
    writer.write(to.sub(offset, piece.size()), piece);
  }
  writer.wait();
}

// The shortest pattern that repeats to give this one, among the widths that drivers fill with.
std::span<const std::byte> shortest_period(std::span<const std::byte> pattern) {
  for (const std::size_t width : {1, 2, 4}) {
    if (pattern.size() % width == 0 &&
        std::ranges::equal(pattern.subspan(width), pattern.first(pattern.size() - width))) {
      return pattern.first(width);
    }
  }
  return pattern;
}

// Writes the first repeats from the host, and then doubles them.
void fill_by_copying(const Queue& queue, const Buffer& buffer, std::span<const std::byte> pattern) {
  std::vector<std::byte> start;
  do {
    start.insert(start.end(), pattern.begin(), pattern.end());
  } while (start.size() + pattern.size() <= std::min(buffer.size(), 16 * kib));
  queue.write(buffer.sub(0, start.size()), start);
  for (std::size_t filled = start.size(); filled < buffer.size(); filled *= 2) {
    const std::size_t size = std::min(filled, buffer.size() - filled);
    queue.barrier();
    submit_copy(queue, buffer.sub(filled, size), buffer.sub(0, size));
  }
}

}  // namespace

void Queue::copy(const Buffer& to, const Buffer& from) const {
  if (!to || !from) bad_input("copy: a buffer is a null handle");
  if (to.size() != from.size()) {
    bad_input("copy: the target has {} bytes and the source {}; use sub() to copy a part",
              to.size(), from.size());
  }
  if (to.device() != device() && from.device() != device()) {
    bad_input("copy: the buffers are on {} and {}, and the queue on {}", to.device().id(),
              from.device().id(), device().id());
  }
  if (to.size() == 0) return;
  const Device other = to.device() == device() ? from.device() : to.device();
  if (!timeline_->device().is_peer(Access::state(other))) {
    copy_through_host(*this, to, from);
  } else if (to.overlaps(from)) {
    const Buffer temporary = allocate(to.size());
    submit_copy(*this, temporary, from);
    submit_copy(*this, to, temporary);
  } else {
    submit_copy(*this, to, from);
  }
}

void Queue::fill_bytes(const Buffer& buffer, std::span<const std::byte> pattern) const {
  check_buffer_on(timeline_->device(), buffer, "fill");
  if (pattern.empty() || buffer.size() % pattern.size() != 0) {
    bad_input("fill: a pattern of {} bytes does not divide a buffer of {}", pattern.size(),
              buffer.size());
  }
  if (buffer.size() == 0) return;
  pattern = shortest_period(pattern);
  // Some copy engines fill only with a byte.
  const std::size_t widest = timeline_->options().copy_only ? 1 : 4;
  if (widest % pattern.size() != 0 || runtime::position_of(buffer) % pattern.size() != 0) {
    return fill_by_copying(*this, buffer, pattern);
  }
  runtime::Command command{.work = {backend::Fill{}}};
  command.add(buffer, true);
  command.add({.value = {reinterpret_cast<const char*>(pattern.data()), pattern.size()}});
  runtime::submit(*timeline_, command);
}

}  // namespace stoker
