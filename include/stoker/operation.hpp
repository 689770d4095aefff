#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "stoker/array.hpp"

namespace stoker {

namespace ops {
class Evaluator;
}  // namespace ops

#pragma GCC visibility push(default)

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

enum class Activation { none, relu, gelu, sigmoid, tanh };

/// Where and when an operation runs, and then its attributes, of which each takes only some.
struct Options {
  /// Where the result goes, in place of a new array. It has the result's shape, or for element-wise
  /// work one that the operands broadcast to. It may be strided, of a type that NumPy's `same_kind`
  /// rule allows, or overlap the operands, which then count as read first.
  Array out{};
  /// In place of the device's default queue.
  std::optional<Queue> queue{};
  /// The queue waits for these first. Work on the operands and on `out` needs no event.
  std::vector<Event> wait_for{};

  /// One axis, as in `.axis = -1`, or several, as in `.axis = Axes{0, 2}`.
  std::optional<Axes> axis{};
  /// Reduced axes stay, with size 1.
  bool keepdims = false;
  /// The type of the result.
  std::optional<DType> dtype{};
  /// A variance divides by the count less this.
  double ddof = 0;
  Precision precision = Precision::standard;
  /// What matmul multiplies the product by. If it is 0, the operands are not read.
  Scalar alpha = 1;
  /// What it multiplies `out` by, and adds. If it is 0, `out` is not read.
  Scalar beta = 0;
  /// It is broadcast to the product and added, so a vector goes to each row.
  Array bias{};
  Activation activation = Activation::none;
  /// For Operation::apply, what the functions that make arrays take as parameters.
  std::optional<Shape> shape{};
  std::optional<std::uint64_t> seed{};
};

/// A member of Options, for programs that get its name and value as text.
struct Attribute {
  /// Gives the array that a piece of text names.
  using FindArray = std::function<Array(std::string_view)>;

  std::string_view name;
  /// What its text looks like, such as "N[,N]...". Empty for a flag, whose text is "true".
  std::string_view form;
  std::string_view help;
  bool (*is_set)(const Options& options);
  /// Throws for text that is no such value.
  void (*set)(Options& options, std::string_view text, const FindArray& find_array);
};

std::span<const Attribute> attributes();
/// Throws for an unknown one.
const Attribute& attribute(std::string_view name);

/// The type that an operation computes in, and that of its result.
enum class TypeRule {
  common,      ///< NumPy's promotion of the operands.
  numeric,     ///< The same, but bool is refused.
  arithmetic,  ///< The same, but bool gives int8.
  floating,    ///< Each integer becomes the smallest float that holds it.
  quotient,    ///< Integers give float64.
  predicate,   ///< It tests values of the common type, and gives bool.
  comparison,  ///< A predicate that is exact for any two integers.
  logical,     ///< The operands become bool.
  choice,      ///< The first operand becomes bool, and the others are promoted.
  bounded,     ///< As `common`, but a scalar bound may lie beyond the type's range.
  given,       ///< Options::dtype.
  own,         ///< It is not element-wise, and says for itself.
};

/// A row of the table of operations, which like that of attributes lasts as long as the process.
/// It does not own its texts.
struct Operation {
  std::string_view name;  ///< NumPy's.
  std::size_t arity = 0;
  /// How many more operands it may be given. SIZE_MAX is any number.
  std::size_t optional_operands = 0;
  /// The names of the attributes that it takes, with spaces between them.
  std::string_view attributes{};
  TypeRule type_rule = TypeRule::own;
  /// An element-wise operation's kernel code, for floats and for the other types; see ops.hpp.
  std::string_view float_code{};
  std::string_view integer_code{};
  /// Call it through apply().
  Array (*run)(std::span<const Operand> operands, const Options& options) = nullptr;
  /// For one that can end an Expr: runs it on the values that `values` computes from the operands.
  Array (*run_fused)(const ops::Evaluator& values, std::span<const Operand> operands,
                     const Options& options) = nullptr;
  /// Its function writes to the first operand, which for apply() takes giving that as `out` too.
  bool in_place = false;
  /// A sentence for help texts. Element-wise rows and reductions have none.
  std::string_view summary{};

  bool is_elementwise() const { return type_rule != TypeRule::own; }
  bool takes(std::string_view attribute) const;

  /// Queues the operation and returns its result. With no array among the operands, the device is
  /// that of `options.out` or `options.queue`.
  Array apply(std::span<const Operand> operands, const Options& options = {}) const;
};

std::span<const Operation> operations();

/// Another name that NumPy has for an operation, and the one in the table.
using OtherName = std::pair<std::string_view, std::string_view>;
std::span<const OtherName> other_operation_names();

/// Finds one by its name, or by another that NumPy has for it, such as "arccos". Throws, with the
/// names there are, for an unknown one.
const Operation& operation(std::string_view name);

}  // namespace stoker

#pragma GCC visibility pop
