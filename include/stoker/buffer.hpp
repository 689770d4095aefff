#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "stoker/memory.hpp"

namespace stoker {

namespace runtime {
struct Allocation;
struct Access;
}  // namespace runtime

#pragma GCC visibility push(default)

class Device;

/// A range of bytes in an allocation. It is a handle: copies and sub-buffers share the memory,
/// which lives until the last of them is gone and the work that uses it is done.
///
/// Work on an allocation runs in the order of submission, on whichever queues, except that readers
/// may overlap. Sub-buffers of one allocation are ordered as a whole.
class Buffer {
 public:
  /// A handle to nothing. Only size() and the test for null may be used.
  Buffer() = default;

  explicit operator bool() const { return allocation_ != nullptr; }

  std::size_t size() const { return size_; }
  /// Bytes from the start of whole().
  std::size_t offset() const { return offset_; }
  MemoryKind kind() const;
  Device device() const;
  /// Whether it was adopted as Protection::read_only.
  bool is_read_only() const;

  Buffer sub(std::size_t offset, std::size_t size) const;
  /// The allocation that this buffer is part of, which may be larger than what was asked for.
  Buffer whole() const;
  bool overlaps(const Buffer& other) const;

  /// The address that kernels see, or null for a plain `cl_mem`.
  void* address() const;
  /// The driver's name for whole(). Work submitted through it is the caller's to order.
  NativeMemory native() const;

  /// Waits for the work on a host or shared buffer and returns its contents for reading and
  /// writing. The span is valid until the allocation is next given to a queue.
  template <class T = std::byte>
  std::span<T> host_span() const {
    return {static_cast<T*>(host_data(alignof(T))), size_ / sizeof(T)};
  }

  void advise(Advice advice) const;

 private:
  friend runtime::Access;
  friend class Queue;

  /// A copy that holds no share, for use while this one lives. It spares two atomic operations.
  Buffer borrowed() const {
    Buffer view;
    view.allocation_ = {std::shared_ptr<void>{}, allocation_.get()};
    view.offset_ = offset_;
    view.size_ = size_;
    return view;
  }
  void* host_data(std::size_t alignment) const;

  std::shared_ptr<runtime::Allocation> allocation_;
  std::size_t offset_ = 0;
  std::size_t size_ = 0;
};

}  // namespace stoker

#pragma GCC visibility pop
