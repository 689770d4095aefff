#pragma once

#include <functional>
#include <optional>
#include <span>

#include "support/conformance.hpp"

/// What a server does with a device, in steps that check their own results.
class Workload {
 public:
  /// Runs one operation. It may run it again after an Error, so each can be repeated.
  using Attempt = std::function<void(const std::function<void()>&)>;

  struct Step {
    const char* name;
    void (Workload::*run)() const;
    bool is_slow = false;
  };

  /// `scale` is the kernel of that name in the conformance suite, and `input` holds ramp(size).
  Workload(const sk::Queue& queue, sk::Kernel scale, sk::Buffer input, Attempt attempt);

  static constexpr std::size_t size = 1024;
  static std::span<const Step> steps();

 private:
  void transfers() const;
  void small_writes() const;
  void large_transfers() const;
  void launches() const;
  void second_queue() const;
  void held_work() const;
  void lists() const;
  void arrays() const;
  void triton_kernel() const;

  sk::Buffer allocate(std::size_t ints = size, sk::MemoryKind kind = sk::MemoryKind::device) const;
  void scale(const sk::Queue& queue, const sk::Buffer& to, const sk::Buffer& from, int by) const;
  void expect(const sk::Buffer& buffer, const Ints& expected) const;

  sk::Device device_;
  sk::Queue queue_;
  sk::Kernel scale_;
  sk::Buffer input_;
  Attempt attempt_;
  std::optional<sk::triton::Kernel> triton_add_;
};
