#include "stoker/buffer.hpp"

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/lists/capture.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/process.hpp"

namespace stoker {
namespace {

runtime::Allocation& allocation_of(const Buffer& buffer) {
  if (!buffer) bad_input("the buffer is a null handle");
  return *runtime::Access::shared(buffer);
}

}  // namespace

void runtime::wait_until_idle(Allocation& block) {
  check_list_has_run(block.history);
  for (const auto& marker : block.history.pending()) {
    marker->wait_interruptibly();
    if (marker->held_error()) marker->held_error()->raise_once();
  }
  block.device->faults().report(nullptr, &block);
}

MemoryKind Buffer::kind() const { return allocation_of(*this).memory->kind(); }
Device Buffer::device() const { return runtime::Access::device(*allocation_of(*this).device); }
bool Buffer::is_read_only() const {
  return allocation_of(*this).protection == Protection::read_only;
}
void* Buffer::address() const { return allocation_of(*this).memory->address(offset_); }
NativeMemory Buffer::native() const { return allocation_of(*this).memory->native(); }

Buffer Buffer::sub(std::size_t offset, std::size_t size) const {
  if (!fits_within(offset, size, size_)) {
    bad_input("sub: {} bytes at offset {} do not fit in a buffer of {}", size, offset, size_);
  }
  return runtime::Access::buffer(allocation_, offset_ + offset, size);
}

Buffer Buffer::whole() const {
  return runtime::Access::buffer(allocation_, 0, allocation_of(*this).size);
}

bool Buffer::overlaps(const Buffer& other) const {
  if (size_ == 0 || other.size_ == 0) return false;
  const runtime::Allocation& block = allocation_of(*this);
  const runtime::Allocation& other_block = allocation_of(other);
  std::size_t start = block.memory->position().offset + offset_;
  std::size_t other_start = other_block.memory->position().offset + other.offset_;
  if (&block != &other_block && block.key() != other_block.key()) {
    // Adopted memory can stand in two allocations.
    start = address_of(address());
    other_start = address_of(other.address());
    if (start == 0 || other_start == 0) return false;
  }
  return start < other_start + other.size_ && other_start < start + size_;
}

void* Buffer::host_data(std::size_t alignment) const {
  check_drivers_usable();
  runtime::check_not_capturing("host_span");
  if (kind() == MemoryKind::device) {
    bad_input(
        "host_span: the host cannot reach device memory; use Queue::read, or allocate "
        "host or shared memory");
  }
  runtime::wait_until_idle(*allocation_);
  std::byte* data = static_cast<std::byte*>(allocation_->memory->map()) + offset_;
  if (address_of(data) % alignment != 0) {
    bad_input("host_span: the offset {} is not a multiple of the type's alignment, {}", offset_,
              alignment);
  }
  return data;
}

void Buffer::advise(Advice advice) const {
  check_drivers_usable();
  if (kind() == MemoryKind::shared && size_ != 0)
    allocation_->memory->advise(offset_, size_, advice);
}

}  // namespace stoker
