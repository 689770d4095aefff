// The product of two matrices that are sharded by rows.
//
// `b` is gathered by panels of columns, and not by its shards of rows. Each element is then one
// whole dot product, with the accuracy of stoker::matmul and no partial sums to keep.

#include <algorithm>

#include "mpi/link.hpp"
#include "mpi/shards.hpp"
#include "stoker/linalg.hpp"
#include "stoker/ops.hpp"
#include "support/numbers.hpp"

namespace stoker::mpi {
namespace {

// Panels start where the kernels' widest tiles do.
constexpr std::size_t panel_alignment = 256;

std::vector<Slice> panels_of(std::size_t columns, std::size_t count) {
  const std::size_t width = round_up(divide_up(columns, count), panel_alignment);
  std::vector<Slice> panels;
  for (std::size_t start = 0; start < columns; start += width)
    panels.push_back({start, std::min(start + width, columns)});
  return panels;
}

/// One rank's work on its device, all of which can fail on that rank alone.
class LocalProduct {
 public:
  LocalProduct(const Link& link, const Array& a, const Array& b, std::span<const Slice> panels,
               Precision precision)
      : queue_(link.device().queue()), a_(a), precision_(precision) {
    link.check_device(a);
    link.check_device(b);
    const Array no_columns = empty(queue_, {a.shape()[1], 0}, b.dtype());
    result_ = empty(queue_, {a.shape()[0], b.shape()[1]}, stoker::matmul(a, no_columns).dtype());
    // All are packed now, since a kernel that packed one later would queue behind a product.
    for (const Slice& columns : panels) {
      const Array part = b.slice(1, columns);
      parts_.push_back(copy(part, {.out = link.allocate(part.shape(), part.dtype())}));
    }
    queue_.wait();
    if (panels.size() > 1) prepared_.emplace(a, Side::left);
  }

  /// This rank's rows of a panel. Each can be taken once.
  Array take_part(std::size_t index) { return std::move(parts_[index]); }

  /// Keeps the transfers one panel ahead of the device, so that they do not fill its memory.
  void wait_for_room() const {
    if (done_.size() >= 2) done_[done_.size() - 2].wait();
  }

  void multiply(const Array& panel, const Slice& columns) {
    stoker::matmul(prepared_ ? Factor(*prepared_) : Factor(a_), panel,
                   {.out = result_.slice(1, columns), .precision = precision_});
    done_.push_back(queue_.event());
  }

  const Array& result() const { return result_; }

 private:
  Queue queue_;
  Array a_;
  std::optional<Prepared> prepared_;
  Precision precision_;
  std::vector<Array> parts_;
  std::vector<Event> done_;
  Array result_;
};

}  // namespace

Array Communicator::matmul(const Array& a, const Array& b,
                           const ShardedMatmulOptions& options) const {
  const Group& group = link_->group();
  const std::string name = fmt::format("matmul in {} panels", options.panels);
  const Shape left = offered_shards("matmul", group.announce(name, a)).shape;
  Shards right = offered_shards("matmul", group.announce(name, b));
  if (left.size() != 2 || right.shape.size() != 2 || left[1] != right.shape[0]) {
    refuse("matmul: the shards join into {} and {}; they must make (m, k) and (k, n)",
           to_string(left), to_string(right.shape));
  }
  if (options.panels == 0) refuse("matmul: panels is 0; give 1 or more");

  const std::vector<Slice> panels = panels_of(right.shape[1], options.panels);
  std::optional<LocalProduct> product;
  group.together("matmul", [&] { product.emplace(*link_, a, b, panels, options.precision); });
  for (std::size_t index = 0; index < panels.size(); ++index) {
    const Array part = product->take_part(index);
    right.shape[1] = part.shape()[1];
    Array panel;
    group.together("matmul", [&] {
      product->wait_for_room();
      panel = link_->allocate(right.shape, right.dtype);
    });
    gather_everywhere(*link_, "matmul", right, part, panel);
    group.together("matmul", [&] { product->multiply(panel, panels[index]); });
  }
  return product->result();
}

}  // namespace stoker::mpi
