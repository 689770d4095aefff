// Compiles the portable kernels for hardware that is not here. The conformance suite builds every
// variant, but only for the devices that it finds.

#include <sstream>

#include "backends/cuda/compiler.hpp"
#include "backends/level_zero/ocloc.hpp"
#include "ops/elementwise/program.hpp"
#include "ops/elementwise/variant.hpp"
#include "ops/kernels.hpp"
#include "support/testing.hpp"

namespace {

using MacroValues = std::map<std::string, std::string>;

/// From text such as "WIDTH=4 RANK=2".
MacroValues parse_macros(const std::string& text) {
  MacroValues macros;
  std::istringstream words(text);
  for (std::string name, value; std::getline(words >> std::ws, name, '=') && words >> value;) {
    macros.emplace(name, value);
  }
  return macros;
}

/// What "program.h" is here: a float16 array plus an int16 one.
std::string sample_program() {
  using sk::ops::ExprNode;
  const auto input = [](std::size_t index) {
    return std::make_shared<ExprNode>(ExprNode{.input = index});
  };
  const ExprNode sum{&sk::operation("add"), {input(0), input(1)}};
  const std::array<sk::ops::ValueType, 2> types{{{sk::DType::float16}, {sk::DType::int16}}};
  return make_program({std::make_shared<ExprNode>(sum)}, types, sk::DType::float32).source;
}

MacroValues elementwise_macros(std::size_t width) {
  using sk::ops::Access;
  const std::string accesses{static_cast<char>(Access::aligned), static_cast<char>(Access::dense),
                             static_cast<char>(Access::strided)};
  const std::string outputs{static_cast<char>(sk::DType::bfloat16)};
  return sk::ops::Variant{.narrow = true,
                          .rank = 2,
                          .width = width,
                          .share = 4,
                          .accesses = accesses,
                          .outputs = outputs}
      .macros();
}

std::vector<sk::formats::TranslationUnit> builtin_units() {
  const std::string product = "BIAS_DTYPE=1 WIDENS=1 NARROWS=1 FINISHES=1 ACCUMULATES=1 BIASED=1 ";
  const std::string halves = product + "DTYPE=11 OPERAND_DTYPE=9 RESULT_DTYPE=10 ACTIVATION=2 ";
  const std::string panels =
      "WIDTH=4 ROWS=6 VECTORS=2 DEPTH=64 PANELS=2 IN_C=0 KEPT_DOWN=8 A_TURNED=1 B_TURNED=1 ";
  const std::string tiles = "REAL=uint RANK=3 Y_AXIS=1 TILE_X=64 TILE_Y=64 DENSE=1 ";
  const std::map<std::string, MacroValues> macros_by_file{
      {"bench/peak.cl", parse_macros("WIDTH=1 CHAINS=12 STEPS=2")},
      {"elementwise/flat.cl", elementwise_macros(1)},
      {"elementwise/gathered.cl", elementwise_macros(4)},
      {"elementwise/rows.cl", elementwise_macros(4)},
      {"making.cl",
       {{"DTYPE", "9"}, {"KIND", "2"}, {"WIDTH", "4"}, {"SHARE", "1"}, {"IS_ALIGNED", "1"}}},
      {"matmul/cpu_packed.cl", parse_macros(halves + panels + "PREPARED=0")},
      {"matmul/cpu_prepare.cl",
       parse_macros(product + "DTYPE=11 OPERAND_DTYPE=9 RESULT_DTYPE=11 ACTIVATION=0 " + panels +
                    "PREPARED=1")},
      {"matmul/cpu_vector.cl", parse_macros(halves + "WIDTH=4 MOST_ROWS=64")},
      {"matmul/dot.cl", parse_macros(product + "REAL=uint DTYPE=7 OPERAND_DTYPE=1 RESULT_DTYPE=6 "
                                               "ACTIVATION=0 TEAM=32 GROUP=256")},
      {"elementwise/exponent.cl", parse_macros("REAL=char")},
      {"matmul/finish.cl", parse_macros(halves + "WIDTH=4 GROUP=256")},
      {"matmul/pad.cl", parse_macros("GROUP=64 TURNS=16")},
      {"matmul/tiled.cl",
       parse_macros(halves + "TILE=64 DOWN=1 ACROSS=1 DEPTH=16 ALIGNED=1 A_ALONG_K=1 B_ALONG_K=0")},
      {"transpose/cpu_blocks.cl", parse_macros(tiles + "SKEW=0 IN_PLACE=1 WIDTH=4")},
      {"transpose/cpu_lines.cl", parse_macros(tiles + "SKEW=16 IN_PLACE=0 WIDTH=4")},
      {"transpose/staged.cl", parse_macros(tiles + "SKEW=8 IN_PLACE=0 GROUP=256")},
      {"query/concatenate.cl", parse_macros("RANK=3 PARTS=8 TURNS=2")},
      {"query/cumsum.cl",
       parse_macros("INPUT=9 OUTPUT=9 TERM=11 GROUP=256 SHARE=16 STRIP=1 SHORT=0")},
      {"query/cpu_counting_sort.cl", parse_macros("REAL=ushort SIGNED=0 INFINITE=31744")},
      {"query/cpu_network_sort.cl",
       parse_macros("REAL=ushort WIDTH=4 SIGNED=0 INFINITE=31744 LONGEST=64")},
      {"query/cpu_quicksort.cl", parse_macros("REAL=uint WIDTH=16 SIGNED=1 INFINITE=0")},
      {"query/cpu_short_radix.cl",
       parse_macros("REAL=ushort SIGNED=0 INFINITE=31744 ORDER=1 LONGEST=64")},
      {"query/merge_sort.cl",
       parse_macros("REAL=ushort SIGNED=0 INFINITE=31744 GROUP=256 SHARE=4 ORDER=1")},
      {"query/radix_sort.cl",
       parse_macros("REAL=ushort SIGNED=0 INFINITE=31744 GROUP=256 SHARE=16 ORDER=1 NARROW=1")},
      {"query/rank_sort.cl", parse_macros("REAL=ulong SIGNED=1 INFINITE=0 ORDER=0")},
      {"query/scatter_add.cl", parse_macros("INPUT=1 OUTPUT=3 TERM=8 INDEX=7 KEY=7")},
      {"query/select.cl", parse_macros("REAL=uint POSITIONS=0 GROUP=256 SHARE=16")},
      {"query/cpu_take.cl",
       parse_macros("REAL=uint INDEX=4 RANK=2 SAME_INDEX=1 WIDTH=4 ROW_BYTES=0")},
      {"query/take.cl",
       parse_macros("REAL=uint INDEX=4 RANK=2 SAME_INDEX=1 WIDTH=4 TURNS=4 NARROW=1")},
      {"reduce/combine.cl", parse_macros("KIND=6 OUTPUT=4 TOTAL=1 TEAM=256 GROUP=256")},
      {"reduce/reduce.cl", parse_macros("KIND=0 VALUE=11 PART=11 TOTAL=11 OUTPUT=9 BLOCK=16 RANK=2 "
                                        "ACROSS=0 DECIDES=0 ONE_BLOCK=0 "
                                        "WIDTH=4 ACCESSES=8 BATCH=4 STRIP=1 TEAM=32 GROUP=256")},
      {"softmax/across.cl", parse_macros("WIDTH=1 RANK=2 STORAGE=10 LOG=1 SPLIT=1 BATCH=8")},
      {"softmax/along.cl",
       {{"TEAM", "64"},
        {"PIECES", "2"},
        {"GROUP", "256"},
        {"WIDTH", "4"},
        {"RANK", "2"},
        {"DENSE", "1"},
        {"SPLIT", "0"},
        {"CLUSTER", "1"},
        {"SKEW", "1"},
        {"STORAGE", "9"},
        {"LOG", "0"},
        {"KEPT", "0"},
        {"STREAMING", "0"},
        {"CPU", "0"}}}};
  // Changes to those macros that reach code of their own.
  const std::multimap<std::string, std::string> other_forms{
      {"matmul/tiled.cl",
       "REAL=uint DTYPE=7 OPERAND_DTYPE=7 RESULT_DTYPE=7 BIAS_DTYPE=7 ACTIVATION=0 ACROSS=2 "
       "DEPTH=32"},
      {"reduce/reduce.cl", "KIND=3"},
      {"reduce/reduce.cl", "KIND=1 ACROSS=1"},
      {"reduce/reduce.cl", "ACROSS=1 ONE_BLOCK=1 TEAM=1"}};
  std::vector<sk::formats::TranslationUnit> units;
  for (const auto& [file, code] : sk::kernel_files()) {
    if (!file.ends_with(".cl")) continue;
    if (!macros_by_file.contains(file))
      throw std::logic_error("list the macros of " + file + " here");
    sk::BuildOptions options{.macros = macros_by_file.at(file), .headers = sk::kernel_files()};
    options.macros.emplace("REAL", "float");
    options.headers.emplace("program.h", sample_program());
    units.push_back(sk::formats::prepare({.code = code, .path = file}, options));
    for (auto [other, end] = other_forms.equal_range(file); other != end; ++other) {
      for (const auto& [name, value] : parse_macros(other->second)) options.macros[name] = value;
      units.push_back(sk::formats::prepare({.code = code, .path = file}, options));
    }
  }
  return units;
}

TEST(BuiltinKernels, CompileWithNvrtc) {
  try {
    sk::cuda::compiler_identity(sk::Language::cuda);
  } catch (const sk::Error& error) {
    SKIP_EXCEPT_IN_CI(error.what());
  }
  for (const sk::formats::TranslationUnit& unit : builtin_units()) {
    if (unit.name.find("cpu_") != std::string::npos) continue;
    const sk::cuda::CompiledImage compiled = sk::cuda::compile(unit, 90);
    EXPECT_FALSE(compiled.info.signatures.empty()) << unit.name;
    EXPECT_EQ(compiled.info.log, "") << unit.name;
  }
}

class IntelGpu : public testing::TestWithParam<std::string> {};

TEST_P(IntelGpu, OclocCompilesEveryBuiltinKernel) {
  try {
    sk::level_zero::ocloc_identity();
  } catch (const sk::Error& error) {
    SKIP_EXCEPT_IN_CI(error.what());
  }
  for (const sk::formats::TranslationUnit& unit : builtin_units()) {
    const auto compiled = run_ocloc(unit, GetParam(), sk::level_zero::OclocStage::native);
    EXPECT_TRUE(compiled.binary.starts_with("\177ELF")) << unit.name;
  }
}

INSTANTIATE_TEST_SUITE_P(, IntelGpu, testing::Values("tgllp", "dg2", "pvc"),
                         [](const auto& target) { return target.param; });

}  // namespace
