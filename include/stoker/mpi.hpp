#pragma once

// Arrays across the ranks of an MPI job. Link stoker::mpi; stoker.hpp does not include this file.

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include "stoker/handle.hpp"
#include "stoker/operation.hpp"

namespace stoker::mpi {

class Link;

#pragma GCC visibility push(default)

struct CommunicatorOptions {
  /// By default the ranks on a node take turns at the devices that are like best_device().
  std::optional<Device> device{};
  /// Whether MPI can take the device's addresses. By default it is asked, about CUDA only.
  std::optional<bool> direct{};
  /// The most that one MPI call moves: a multiple of 8 up to 1 GiB, and the same on all ranks.
  /// Staging takes up to four times this much pinned memory.
  std::size_t piece_bytes = std::size_t{32} << 20;
};

enum class Reduction { sum, prod, min, max };

struct ShardedMatmulOptions {
  Precision precision = Precision::standard;
  /// `b` travels in about this many panels of columns. With 1, nothing overlaps.
  std::size_t panels = 8;
};

/// The rows that a rank gets when they are shared out evenly, as by NumPy's `array_split`.
Slice shard(std::size_t rows, int rank, int ranks);

/// A group of ranks, each with a device. Copies share it, and one thread at a time may use it.
///
/// Every rank must make the same calls in the same order. A call waits for the device's default
/// queue and for the other ranks, so it cannot be captured. If the ranks disagree, or one fails
/// within a call, all throw the same Error and can go on.
///
/// Shards are runs of rows, along the first axis, in the order of the ranks. They may be empty.
/// Operands may be any views. Results are new and contiguous.
class Communicator {
 public:
  /// Every rank of `ranks` must call it, after MPI_Init. It works on a duplicate, so its messages
  /// never meet the caller's. It may be destroyed after MPI_Finalize.
  explicit Communicator(MPI_Comm ranks, const CommunicatorOptions& options = {});

  int rank() const;
  int size() const;
  Device device() const;
  /// Whether MPI is given the device's addresses, and not copies in pinned memory.
  bool is_direct() const;

  /// The root's array, on every rank; the root gets `x` itself. The others' `x` may be null.
  Array broadcast(const Array& x, int root = 0) const;
  /// This rank's shard of the root's array; the others' `x` may be null. Either every rank says
  /// how many `rows` it takes, or they are those of shard().
  Array scatter(const Array& x, int root = 0, std::optional<std::size_t> rows = {}) const;
  /// All the shards joined, on the root. The others get a null array.
  Array gather(const Array& x, int root = 0) const;
  /// All the shards joined, on every rank.
  Array all_gather(const Array& x) const;
  /// Combines the ranks' arrays element by element, in their own type: integers wrap, a sum of bool
  /// is `or`, and NaN spreads. 16-bit floats are combined in float32 and rounded once.
  Array all_reduce(const Array& x, Reduction reduction = Reduction::sum) const;

  /// This rank's rows of a product, given its shards of both matrices. Each panel of `b` is
  /// gathered while the one before is multiplied. It returns with the last one queued.
  Array matmul(const Array& a, const Array& b, const ShardedMatmulOptions& options = {}) const;

 private:
  friend void run(const std::function<void(const Communicator&)>& body,
                  const CommunicatorOptions& options);

  detail::Handle<const Link> link_;
};

/// Runs `body` on all the job's ranks. It starts and ends MPI, unless the caller has started it.
///
/// If `body` throws, the others might wait for ever. So this, alone in Stoker, prints the message
/// and ends the job, with status 1. A rank that returns early fails the calls that wait for it.
void run(const std::function<void(const Communicator&)>& body,
         const CommunicatorOptions& options = {});

}  // namespace stoker::mpi

#pragma GCC visibility pop
