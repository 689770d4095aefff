#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "stoker/handle.hpp"
#include "stoker/operation.hpp"

namespace stoker {

namespace ops {
struct ExprNode;
}  // namespace ops

#pragma GCC visibility push(default)

/// A graph of element-wise operations on numbered inputs. It has no device, shape or type until a
/// Fused applies it. It cannot change, and copies share it. ops.hpp has its functions and
/// operators.
class Expr {
 public:
  /// The operand at this position in the call, which may be an array or a scalar.
  static Expr input(std::size_t index);

  /// A constant. It reaches the kernel as an argument, so another value needs no new kernel.
  Expr(const Scalar& constant);
  template <Number T>
  Expr(T constant) : Expr(Scalar(constant)) {}

  /// An element-wise operation, or a reduction, which nothing may then use. It must outlive the
  /// graph, as those in the table do. Of the options, only its attributes may be set.
  Expr(const Operation& operation, const std::vector<Expr>& operands, const Options& options = {});

 private:
  friend class Fused;
  explicit Expr(std::shared_ptr<const ops::ExprNode> node) : node_(std::move(node)) {}

  detail::Handle<const ops::ExprNode> node_;
};

/// An Expr that runs as one kernel, built on first use for each device, set of types and kind of
/// layout. Keep it for later calls. Copies share the kernels, and any thread may call it.
class Fused {
 public:
  /// It takes `arity` operands, or else as many as reach the highest input of `result`. Errors
  /// speak of it by `name`.
  explicit Fused(const Expr& result, std::optional<std::size_t> arity = {},
                 std::string name = "fuse");
  /// Several element-wise results of one kernel. All have the shape that the operands broadcast to.
  explicit Fused(const std::vector<Expr>& results, std::optional<std::size_t> arity = {},
                 std::string name = "fuse");

  /// Queues the kernel and returns its result, to whose shape the operands are broadcast.
  Array apply(std::span<const Operand> operands, const Options& options = {}) const;
  Array apply(std::initializer_list<Operand> operands, const Options& options = {}) const {
    return apply(std::span{operands}, options);
  }

  /// apply() for any number of results. `outs` is empty, or stands for `options.out` with an array
  /// for each result, of which any may be null.
  std::vector<Array> apply_all(std::span<const Operand> operands, std::span<const Array> outs = {},
                               const Options& options = {}) const;

  template <std::convertible_to<Operand>... Operands>
  Array operator()(const Operands&... operands) const {
    return apply({Operand(operands)...});
  }

 private:
  detail::Handle<const ops::Evaluator> evaluator_;
  /// The reduction of the evaluator's result, if there is one.
  std::shared_ptr<const ops::ExprNode> ending_;
};

/// A Fused whose call gives its N results, as in `auto [sum, product] = fused(x, y)`.
template <std::size_t N>
class FusedTuple : public Fused {
 public:
  using Fused::Fused;

  template <std::convertible_to<Operand>... Operands>
  std::array<Array, N> operator()(const Operands&... operands) const {
    std::array<Array, N> results;
    std::ranges::move(apply_all(std::array{Operand(operands)...}), results.begin());
    return results;
  }
};

namespace detail {

template <class Results>
auto make_fused(const Results& results, std::size_t arity) {
  if constexpr (requires { std::tuple_size<Results>::value; }) {
    const auto list = [](const auto&... each) { return std::vector<Expr>{Expr(each)...}; };
    return FusedTuple<std::tuple_size_v<Results>>(std::apply(list, results), arity);
  } else {
    return Fused(results, arity);
  }
}

// nvcc would simplify an alias or a decltype before the pack is expanded.
template <std::size_t>
struct InputAt {
  using type = Expr;
};

template <class Function, std::size_t... Index>
auto trace(const Function& function, std::index_sequence<Index...> /*inputs*/) {
  constexpr std::size_t arity = sizeof...(Index);
  if constexpr (std::is_invocable_v<const Function&, typename InputAt<Index>::type...>) {
    return make_fused(function(Expr::input(Index)...), arity);
  } else {
    static_assert(arity < 32, "fuse needs a function of 1 to 32 parameters, each auto or Expr");
    if constexpr (arity < 32) return trace(function, std::make_index_sequence<arity + 1>{});
  }
}

}  // namespace detail

/// Calls `function` once, with an Expr for each parameter, and makes what it returns one kernel: a
/// Fused for an Expr or a vector of them, and a FusedTuple for a tuple, pair or std::array.
template <class Function>
auto fuse(const Function& function) {
  return detail::trace(function, std::make_index_sequence<1>{});
}

}  // namespace stoker

#pragma GCC visibility pop
