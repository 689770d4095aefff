#pragma once

// Times and checks kernels over a range of sizes: built-in operations, and your own beside them.

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stoker/array.hpp"
#include "stoker/results.hpp"
#include "stoker/timer.hpp"

namespace stoker::bench {

#pragma GCC visibility push(default)

/// A copy of an array on the host, in C order.
class HostArray {
 public:
  /// Waits for the array's contents.
  explicit HostArray(const Array& array);

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  std::size_t size() const { return size_; }
  double operator[](std::size_t index) const { return decode_(bytes_.data(), index); }
  std::span<std::byte> bytes() { return bytes_; }
  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  DType dtype_;
  Shape shape_;
  std::size_t size_;
  std::vector<std::byte> bytes_;
  double (*decode_)(const std::byte* bytes, std::size_t index);
};

struct Check {
  double error = 0;  ///< It passes if this is at most the tolerance, so NaN fails.
  double tolerance = 0;
  std::string method{};  ///< For the row to say how it was checked.
};

struct Expected {
  double value = 0;
  /// What the error is a fraction of. With 0 it is the value's magnitude.
  double scale = 0;
};

/// Compares up to `most` elements with `exact`, which is called with ascending indices, among them
/// the first and the last. All other floats are searched for NaN, which is what an element holds
/// that was never written. A 16-bit float's error counts beyond its last place.
Check check_elements(const HostArray& result, double tolerance,
                     const std::function<Expected(std::size_t index)>& exact,
                     std::size_t most = 1 << 18);

/// A contiguous array. An input holds seeded random values from `low` up to `high`.
struct ArraySpec {
  Shape shape{};
  DType dtype = DType::float32;
  double low = 0;
  double high = 1;
  /// Values are `low` plus a multiple of it. With 0, integers take 1 and floats any value.
  double step = 0;
};

using Inputs = std::span<const Array>;

/// The work at one size.
struct Problem {
  std::vector<ArraySpec> inputs{};
  ArraySpec output{};
  /// For a result whose shape or type is not known ahead. Then `output` need only be as large.
  std::function<Array(Inputs inputs)> make_output{};

  /// What rows show, if the sweep's shape is short for another, as N is for NxNxN.
  std::optional<Shape> shape{};

  double flops = 0;
  /// What a run reads and writes, if that is not each array once.
  std::optional<double> bytes{};
  /// The rate is in FLOP/s and a share of the peak, not in GB/s and a share of a copy.
  bool rate_in_flops = false;

  /// It is required.
  std::function<Check(std::span<const HostArray> inputs, const HostArray& result)> check{};
};

/// Queues the making of the problem's inputs, which have the same values on every call.
std::vector<Array> make_inputs(const Device& device, const Problem& problem);

/// One way to do the work.
struct Contender {
  std::string name;
  /// Submits one run to the device's default queue. It writes all of `out` and leaves the inputs.
  std::function<void(Inputs inputs, const Array& out)> run;
  /// In place of the check's, for a kernel that is less accurate on purpose.
  std::optional<double> tolerance{};
  /// Gives Row::path.
  std::function<std::string(Inputs inputs)> path{};
};

struct Sweep {
  std::string name;
  DType dtype = DType::float32;
  /// Smallest first, since a time limit predicts each from the one before.
  std::vector<Shape> shapes{};
  /// Describes the work, and allocates nothing. It throws for a shape that has no meaning.
  std::function<Problem(const Device& device, const Shape& shape)> problem{};
  std::vector<Contender> contenders{};
};

enum class Sizes { standard, full };

/// The sweep of any of operations(), whose one contender is "stoker". Change its shapes, and add
/// contenders, as you like. The default type is float32, or int32 if it takes no floats.
Sweep operation_sweep(std::string_view name, std::optional<DType> dtype = {},
                      Sizes sizes = Sizes::standard);

struct Progress {
  const Results& results;  ///< The rows done so far. Valid only during the callback.
  double fraction;         ///< An estimate, from 0 to 1.
  std::string next;        ///< What is about to be measured.
};

struct SweepOptions {
  Cache cache = Cache::cold;
  /// How often every row is measured. By default it is 7 times, and more in a short sweep.
  std::optional<unsigned> rounds{};
  /// The largest sizes are thinned out, and rounds cut short, to finish within this.
  std::optional<double> seconds{};
  /// Called on this thread before each measurement. False ends the sweep with the rows it has.
  std::function<bool(const Progress& progress)> on_progress{};
};

/// Measures every contender at every shape, on the device's default queue, and waits.
///
/// A sweep that cannot be right, as with a bad shape or a repeated name, throws before any work.
/// After that, a size that does not fit is a skipped row, and an Error or a wrong result a failed
/// one.
Results run_sweeps(const Device& device, const std::vector<Sweep>& sweeps,
                   const SweepOptions& options = {});

}  // namespace stoker::bench

#pragma GCC visibility pop
