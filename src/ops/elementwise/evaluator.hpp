#pragma once

#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "ops/call.hpp"
#include "ops/elementwise/program.hpp"
#include "ops/elementwise/variant.hpp"
#include "ops/memo.hpp"
#include "support/no_frame.hpp"
#include "support/recycled.hpp"

namespace stoker::ops {

/// A Program, and the kernels that have been built around it.
class TypedProgram : public Program {
 public:
  TypedProgram(Program program, const Device& device, std::size_t arity);

  /// builtin_kernel() for a file that includes "program.h". It lasts as long as the Evaluator.
  const Kernel& kernel(std::string_view file, std::string_view name,
                       const std::vector<Macro>& macros) const;

  /// Queues a kernel of kernels/elementwise/, to write results of one shape that is not empty.
  STOKER_NO_FRAME void launch(const Call& call, std::span<const Operand> operands,
                              std::span<const Array> outputs) const {
    const Recycled<std::vector<Argument>> arguments;
    const auto [plan, groups] = prepare(call, operands, outputs, *arguments);
    call.queue().launch(plan->kernel, {.grid = {groups}, .block = {plan->group}}, *arguments);
  }

  /// One for each of `exponents`, for check_exponents().
  std::vector<std::shared_ptr<const Evaluator>> exponent_evaluators;

 private:
  /// A kernel, and how its work is divided.
  struct Plan {
    Kernel kernel;
    Variant variant;
    std::size_t group;
  };

  struct Work {
    const Plan* plan;
    std::size_t groups;
  };

  Work prepare(const Call& call, std::span<const Operand> operands, std::span<const Array> outputs,
               std::vector<Argument>& arguments) const;
  Layout layout_of(std::span<const Operand> operands, std::span<const Array> outputs) const;
  const Plan& plan_for(const Call& call, const Layout& layout) const;
  bool is_plain(std::span<const Operand> operands, std::span<const Array> outputs) const;

  Device device_;
  Memo<Variant, Plan> plans_;
  /// The one for every call that is_plain().
  Memo<std::monostate, Plan> plain_plan_;
  HashedMemo<std::tuple<std::string_view, std::string_view, std::vector<Macro>>, Kernel> others_;
};

/// Runs the element-wise part of a Fused, and keeps its programs and kernels so that a later call
/// writes no source.
class Evaluator {
 public:
  Evaluator(std::string name, ExprNodes roots, std::size_t arity)
      : name_(std::move(name)), roots_(std::move(roots)), arity_(arity) {}

  /// The one that gives its only operand, for Operation::run_fused on a plain array.
  static const Evaluator& identity();

  const std::string& name() const { return name_; }
  std::size_t result_count() const { return roots_.size(); }

  /// Checks the number and types of the operands.
  const TypedProgram& program(const Call& call, std::span<const Operand> operands) const;

  Array evaluate(std::span<const Operand> operands, const Options& options) const;
  /// `outs` has an array, which may be null, for each result.
  std::vector<Array> evaluate_all(std::span<const Operand> operands, std::span<const Array> outs,
                                  const Options& options) const;

 private:
  std::string name_;
  ExprNodes roots_;
  std::size_t arity_;
  /// By the device and a character for the type of each operand.
  Memo<std::pair<Device, std::string>, TypedProgram> programs_;
};

}  // namespace stoker::ops
