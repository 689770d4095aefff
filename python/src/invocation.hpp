#pragma once

#include <array>
#include <forward_list>
#include <stoker/expr.hpp>
#include <stoker/linalg.hpp>

#include "binding.hpp"

namespace stoker::python {

using Handles = std::span<const nb::handle>;

/// The operands and options of one call of an operation or a Fused. It refers to the objects.
class Invocation {
 public:
  Invocation(std::string_view name, Handles operands) : name_(name), given_(operands) {}

  /// Sets `out`, `queue`, `device`, `wait_for`, and the attributes that `operation` takes, if there
  /// is one. None leaves an option as it is, but see default_axis().
  void set_options(const nb::dict& keywords, const Operation* operation);
  void set_option(std::string_view name, nb::handle value, const Operation* operation);
  void set_out(nb::handle out) {
    options_.out = shared(out);
    out_ = out;
  }
  /// The object that set_out() was given, or null.
  nb::handle out() const { return out_; }
  /// An output, which must be the object's own memory.
  Array shared(nb::handle out) const;

  const Options& options() const { return options_; }

  /// Call it once, after the options are set. `typed` keeps the types of NumPy's scalars.
  std::span<const Operand> operands(bool typed);

  /// The two operands of a product. Call it in place of operands().
  std::array<Factor, 2> factors();

  /// Queues the operation, or if an operand is an Expr, gives one for it.
  nb::object apply(const Operation& operation);

 private:
  std::optional<Device> device() const;
  Array input(nb::handle value) const;
  void flatten(Operand& operand);
  void set_queue(nb::handle queue, nb::handle device);
  void set_attribute(const Attribute& attribute, nb::handle value);

  std::string_view name_;
  Handles given_;
  Options options_;
  nb::handle out_;
  bool flattens_ = false;
  std::vector<Operand> operands_;
  std::forward_list<Array> converted_;
};

Expr to_expr(std::string_view operation, nb::handle value);
bool has_expr(Handles operands);

/// For the operations that, as in NumPy, have a default axis and take `axis=None` to mean that
/// their operands are flattened.
std::optional<int> default_axis(const Operation& operation);

/// How an attribute's value is shown in signatures.
std::string hint_for(const Attribute& attribute);

/// The keywords that every operation takes, as they are shown in signatures.
inline constexpr std::string_view placement_hints =
    "queue: Queue | None = None, device: Device | str | None = None, "
    "wait_for: collections.abc.Iterable[Event] | None = None";

}  // namespace stoker::python
