#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <ranges>
#include <span>
#include <type_traits>

#include "stoker/command_list.hpp"
#include "stoker/device.hpp"
#include "stoker/handle.hpp"
#include "stoker/launch.hpp"
#include "stoker/module.hpp"

namespace stoker {

namespace runtime {
class Timeline;
}  // namespace runtime

#pragma GCC visibility push(default)

template <class Range>
concept PlainRange = std::ranges::contiguous_range<Range> &&
                     std::is_trivially_copyable_v<std::ranges::range_value_t<Range>>;

/// A kernel that works out its own launch, as a Triton kernel does.
template <class T>
concept SelfLaunching =
    requires(const T& kernel, const Queue& queue, const Launch& launch,
             std::span<const Argument> arguments) { kernel.launch_on(queue, launch, arguments); };

/// Runs work on one device in the order of submission. Calls return without waiting unless they say
/// otherwise. Copies share the queue; dropping the last one neither waits nor cancels.
class Queue {
 public:
  bool operator==(const Queue&) const = default;

  Device device() const;
  /// The `CUstream`, `cl_command_queue` or immediate command list, valid while this queue lives.
  void* native() const;

  /// Uninitialised memory, which earlier work on this queue may still be using. That is safe for
  /// all work submitted through Stoker or to native().
  Buffer allocate(std::size_t size, const AllocationOptions& options = {}) const;

  /// Checks the arguments against the kernel's signature and queues it. Values are copied, and the
  /// kernel and the buffers live until it is done, so the caller may drop them all on return.
  void launch(const Kernel& kernel, const Launch& launch,
              std::span<const Argument> arguments) const;

  void launch(const SelfLaunching auto& kernel, const Launch& launch,
              std::span<const Argument> arguments) const {
    kernel.launch_on(*this, launch, arguments);
  }

  template <class AnyKernel, class... Args>
    requires(!(std::convertible_to<const Args&, std::span<const Argument>> || ...))
  void launch(const AnyKernel& kernel, const Launch& launch, const Args&... args) const {
    const std::array<Argument, sizeof...(Args)> arguments{for_this_call(args)...};
    this->launch(kernel, launch, std::span<const Argument>{arguments});
  }

  /// Copies between buffers of one size, which may overlap. One of them may be on another device;
  /// if the two cannot reach each other, the copy goes through the host and the call waits for it.
  void copy(const Buffer& to, const Buffer& from) const;

  /// Copies from ordinary memory, which the caller may reuse on return. Above 64 KiB it may wait
  /// for earlier work. A capture keeps the bytes as they are now.
  template <PlainRange Range>
  void write(const Buffer& to, const Range& from) const {
    write_bytes(to, std::as_bytes(std::span{from}));
  }

  /// Copies to ordinary memory, and waits.
  template <PlainRange Range>
  void read(Range&& to, const Buffer& from) const {
    read_bytes(std::as_writable_bytes(std::span{to}), from);
  }

  /// Repeats a pattern of any size that divides the buffer's.
  void fill_bytes(const Buffer& buffer, std::span<const std::byte> pattern) const;
  template <class T>
  void fill(const Buffer& buffer, const T& value) const {
    static_assert(std::is_trivially_copyable_v<T> && !std::ranges::view<T>);
    fill_bytes(buffer, std::as_bytes(std::span{&value, 1}));
  }
  void set(const Buffer& buffer, std::uint8_t byte) const { fill(buffer, byte); }
  void zero(const Buffer& buffer) const { set(buffer, 0); }

  /// A hint to move shared memory ahead of its use.
  void prefetch(const Buffer& buffer, Location to = Location::device) const;

  /// An execution and memory barrier: later commands start after earlier ones end, and see what
  /// they wrote. Only an unordered capture needs barriers.
  void barrier() const;
  /// The same order of execution, but only writes to these buffers need be seen.
  void barrier(const std::vector<Buffer>& ranges) const;
  /// An event that is done when all work so far is. One made in a capture only orders that list.
  Event event() const;
  /// Later work waits for the event; the host does not.
  void wait_for(const Event& event) const;
  /// The host waits for all work so far, and gets the errors that it raised.
  void wait() const;

  /// Records what `record` submits from this thread, without running it. Array operations on this
  /// device are recorded too, and the list owns their temporaries. Waiting, reading on the host and
  /// using another queue are errors there, and so is reading a new result before the list has run.
  CommandList capture(const std::function<void()>& record,
                      const CaptureOptions& options = {}) const;
  /// Queues one run of the list as it is now, ordered by its buffers like any other work.
  void submit(const CommandList& list) const;

 private:
  friend runtime::Access;
  explicit Queue(std::shared_ptr<runtime::Timeline> timeline) : timeline_(std::move(timeline)) {}

  static Argument for_this_call(const Buffer& buffer) { return buffer.borrowed(); }
  template <class T>
  static Argument for_this_call(const T& value) {
    if constexpr (requires {
                    value.buffer();
                    value.is_contiguous();
                    value.dtype();
                  }) {
      if (value.buffer() && value.is_contiguous())
        return {value.buffer().borrowed(), value.dtype()};
    }
    return Argument(value);
  }

  void write_bytes(const Buffer& to, std::span<const std::byte> from) const;
  void read_bytes(std::span<std::byte> to, const Buffer& from) const;

  detail::Handle<runtime::Timeline> timeline_;
};

}  // namespace stoker

#pragma GCC visibility pop
