#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>

#include "ops/call.hpp"
#include "ops/elementwise/program.hpp"
#include "ops/memo.hpp"

namespace stoker::ops {

void check_operand_count(std::string_view name, std::size_t arity, std::size_t given);

/// Runs one Expr, and keeps its programs and kernels so that a later call writes no source.
class Evaluator {
 public:
  Evaluator(std::string name, std::shared_ptr<const ExprNode> root, std::size_t arity)
      : name_(std::move(name)), root_(std::move(root)), arity_(arity) {}

  Array evaluate(std::span<const Operand> operands, const Options& options) const;

 private:
  struct Typed {
    Program program;
    /// By the output's type and the variant.
    Memo<std::pair<DType, Variant>, Kernel> kernels{};
  };

  const Typed& find_program(const Device& device, std::span<const Operand> operands) const;
  static void launch(const Call& call, const Typed& typed, std::span<const Operand> operands,
                     const Array& result);

  std::string name_;
  std::shared_ptr<const ExprNode> root_;
  std::size_t arity_;
  /// By the device and a character for the type of each operand.
  Memo<std::pair<Device, std::string>, Typed> programs_;
};

}  // namespace stoker::ops
