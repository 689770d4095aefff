#include "backends/cuda/compiler.hpp"
#include "ops/elementwise/program.hpp"
#include "ops/elementwise/variant.hpp"
#include "stoker/ops.hpp"
#include "support/testing.hpp"

namespace {

/// One result for each element-wise function that takes the type, and for each conversion from it.
sk::ops::Program every_function(sk::DType dtype) {
  using sk::ops::ExprNode;
  const std::array<sk::ops::ValueType, 1> types{{{dtype}}};
  const auto x = std::make_shared<ExprNode>();
  sk::ops::ExprNodes roots;
  for (const sk::Operation& row : sk::operations()) {
    if ((is_float(dtype) ? row.float_code : row.integer_code).empty()) continue;
    const bool converts = row.type_rule == sk::TypeRule::given;
    for (int to = 0; to <= (converts ? static_cast<int>(sk::DType::float64) : 0); ++to) {
      const auto options =
          std::make_shared<sk::Options>(sk::Options{.dtype = static_cast<sk::DType>(to)});
      roots.push_back(
          std::make_shared<ExprNode>(ExprNode{&row, sk::ops::ExprNodes(row.arity, x), options}));
    }
  }
  return make_program(roots, types, sk::DType::float64);
}

TEST(ElementwiseSource, AnExpressionPastItsLimitsIsRefused) {
  const sk::Expr x = sk::Expr::input(0);
  sk::Expr deep = x;
  for (int depth = 0; depth < 1000; ++depth) deep = deep + x;
  EXPECT_TRUE(refuses({"1000 deep"}, [&] { deep = deep + x; }));

  using sk::ops::ExprNode;
  const auto leaf = std::make_shared<ExprNode>();
  const std::array<sk::ops::ValueType, 1> types{{{sk::DType::float32}}};
  const auto* add = &*std::ranges::find(sk::operations(), "add", &sk::Operation::name);
  sk::ops::ExprNodes roots(10'001);
  for (auto& root : roots) root = std::make_shared<ExprNode>(ExprNode{add, {leaf, leaf}});
  EXPECT_TRUE(refuses({"10000 operations"}, [&] { make_program(roots, types, types[0].dtype); }));
  roots.pop_back();
  EXPECT_EQ(make_program(roots, types, types[0].dtype).results.size(), 10'000);
}

TEST(ElementwiseSource, EveryFunctionCompilesWithNvrtc) {
  try {
    sk::cuda::compiler_identity(sk::Language::cuda);
  } catch (const sk::Error& error) {
    SKIP_EXCEPT_IN_CI(error.what());
  }
  // Floats in vectors would take NVRTC many times as long.
  for (const auto& [dtype, width] : {std::pair{sk::DType::int32, 2U}, {sk::DType::float32, 1}}) {
    const sk::ops::Program program = every_function(dtype);
    sk::ops::Variant variant{.width = width, .share = width};
    for (const sk::DType result : program.results) variant.outputs += static_cast<char>(result);
    variant.accesses.resize(variant.outputs.size() + 1,
                            static_cast<char>(sk::ops::Access::aligned));
    // Stopping at PTX saves most of the time.
    sk::BuildOptions options{
        .flags = {"-arch=compute_90"}, .macros = variant.macros(), .headers = sk::kernel_files()};
    options.headers.emplace("program.h", program.source);
    const sk::Source source{.code = sk::kernel_files().at("elementwise/rows.cl")};
    EXPECT_EQ(sk::cuda::compile(sk::formats::prepare(source, options), 90).info.signatures.size(),
              1);
  }
}

}  // namespace
