#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "stoker/array.hpp"

namespace stoker {

template <class T>
concept Number = std::is_arithmetic_v<T>;

/// A number that is weakly typed, as Python's are in NumPy 2: it takes the type of the arrays that
/// it meets.
class Scalar {
 public:
  using Value = std::variant<bool, std::int64_t, std::uint64_t, double>;

  template <Number T>
  Scalar(T value) {
    if constexpr (std::is_same_v<T, bool>) {
      value_ = value;
    } else if constexpr (std::is_floating_point_v<T>) {
      value_ = static_cast<double>(value);
    } else {
      value_ = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>{value};
    }
  }

  const Value& value() const { return value_; }

 private:
  Value value_;
};

/// An input of an operation: an array or a scalar. Like a span, it refers to the array, which must
/// outlive it.
class Operand {
 public:
  Operand(const Array& array) : array_(&array) {}
  Operand(const Scalar& scalar) : scalar_(scalar) {}
  template <Number T>
  Operand(T value) : scalar_(value) {}

  /// Null for a scalar.
  const Array* array() const { return array_; }
  const Scalar& scalar() const { return scalar_; }

 private:
  const Array* array_ = nullptr;
  Scalar scalar_ = 0;
};

/// The arithmetic of a float32 matmul.
enum class Precision {
  standard,  ///< The fastest path that is as accurate as float32 arithmetic.
  strict,    ///< Float32 arithmetic.
  tf32,      ///< Operands may be rounded to 11 significant bits.
};

/// What every operation takes.
struct Options {
  /// Where the result goes, in place of a new array. It has the result's shape, or for element-wise
  /// work one that the operands broadcast to. It may be strided,
  /// of another float type, or overlap the operands, which then count as read first.
  Array out{};
  /// In place of the device's default queue.
  std::optional<Queue> queue{};
  std::vector<Event> wait_for{};
  /// For an operation along an axis. The default is the last.
  std::optional<int> axis{};
  Precision precision = Precision::standard;
};

/// How the type of a result follows from the operands'.
enum class TypeRule {
  common,    ///< NumPy's promotion of all of them.
  floating,  ///< The same, but integers give a float.
};

/// A row of the table of operations.
struct Operation {
  std::string_view name;  ///< NumPy's.
  std::size_t arity = 0;
  TypeRule type_rule = TypeRule::common;
  /// For an element-wise operation, OpenCL C in which `{0}` and `{1}` are the operands, as vectors
  /// of the result's type. Empty for any other.
  std::string_view expression{};
  bool takes_axis = false;
  /// Runs it on `arity` operands. Call it through apply().
  Array (*run)(std::span<const Operand> operands, const Options& options) = nullptr;

  bool is_elementwise() const { return !expression.empty(); }

  /// Queues the operation and returns its result.
  Array apply(std::span<const Operand> operands, const Options& options = {}) const;
};

std::span<const Operation> operations();

/// Throws, with the names there are, for an unknown one.
const Operation& operation(std::string_view name);

}  // namespace stoker
