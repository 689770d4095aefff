#pragma once

#include <span>
#include <string_view>

#include "runtime/trace/trace.hpp"
#include "stoker/operation.hpp"

namespace stoker::ops {

/// What all operations do with their options. It refers to them, so they must outlive it.
class Call {
 public:
  /// Checks that the arrays, the output and the queue are on one device, and that only `attributes`
  /// are set. By default they are those of the table's row with this name.
  Call(std::string_view name, std::span<const Operand> operands, const Options& options,
       std::optional<std::string_view> attributes = {});

  std::string_view name() const { return name_; }
  const Device& device() const { return device_; }
  const Queue& queue() const { return queue_; }
  /// The caller's output, which may be null.
  const Array& out() const { return options_.out; }

  /// Checks that the caller's output, if there is one, can hold such a result.
  void check_output(const Shape& shape, DType dtype) const { check_output(out(), shape, dtype); }
  void check_output(const Array& out, const Shape& shape, DType dtype) const;

  /// Makes the queue wait for the caller's events, as run() does.
  void queue_waits() const;

  /// Checks the output, queues the waits, and has `write` fill the result, unless that is empty.
  /// It gets the caller's output if `direct`, and otherwise a new array, which is then copied
  /// there.
  template <class Write>
  Array run(const Shape& shape, DType dtype, bool direct, const Write& write) const {
    Array result = begin(shape, dtype, direct);
    if (result.size() != 0) write(result);
    if (!out().is_null() && !direct) result = copy_to_output(result);
    return result;
  }

  /// run(), where a new result is that of new_result().
  template <class Write>
  Array run_like(std::span<const Operand> operands, std::size_t least, const Shape& shape,
                 DType dtype, bool direct, const Write& write) const {
    if (!out().is_null()) return run(shape, dtype, direct, write);
    Array result = new_result(operands, least, shape, dtype);
    queue_waits();
    if (result.size() != 0) write(result);
    return result;
  }

  /// A new array. As in NumPy, its axes are stored in the order of the operands of `least` elements
  /// or more, if they agree, so that nothing is transposed.
  Array new_result(std::span<const Operand> operands, std::size_t least, const Shape& shape,
                   DType dtype) const;

 private:
  Array begin(const Shape& shape, DType dtype, bool direct) const;
  Array copy_to_output(const Array& result) const;

  std::string_view name_;
  runtime::HostSpan span_{runtime::HostSpan::operation, name_};
  const Options& options_;
  Device device_;
  Queue queue_;
};

/// The array if it is contiguous, and otherwise a copy that is made on the default queue.
inline Array contiguous(const Array& array) { return array.is_contiguous() ? array : array.copy(); }

/// Whether the caller's output is contiguous, of this type, and apart from the inputs.
bool can_write_densely(const Call& call, DType dtype, std::span<const Operand> inputs);

/// Whether writing an element of `out` could change an element of `input` at another index.
bool overwrites_other_elements(const Array& out, const Array& input);

inline bool is_same_view(const Array& a, const Array& b) {
  return a.dtype() == b.dtype() && a.buffer().overlaps(b.buffer()) &&
         !overwrites_other_elements(a, b);
}

}  // namespace stoker::ops
