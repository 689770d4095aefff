#include <fmt/core.h>

#include "stoker/signature.hpp"
#include "support/testing.hpp"
#include "support/text.hpp"

namespace {

using Kind = sk::ParameterKind;

std::string declarations(const std::vector<sk::Signature>& signatures) {
  return sk::join(signatures, "; ", [](const sk::Signature& kernel) { return to_string(kernel); });
}

TEST(Inspect, ReadsOpenClC) {
  const auto kernels = sk::inspect({.code = R"(
      typedef REAL real;
      typedef __local int* scratch;
      #define NAME(op) op##_all
      // kernel void commented(int a) {}
      float helper(float kernel_size) { return 0; }
      __attribute__((reqd_work_group_size(2 * 4, 2, 1))) kernel void NAME(add)(
          const __global real* restrict, scratch, unsigned, float3, struct S, image2d_t);
      kernel void NAME(add)(const __global real* restrict x, scratch s, unsigned n, float3 v,
                            struct S pair, read_only image2d_t image) {}
      #if 0
      kernel void hidden() {}
      #endif
      __kernel void __attribute__((vec_type_hint(int))) none(void) {})"},
                                   {.macros = {{"REAL", "double"}}});
  ASSERT_EQ(declarations(kernels),
            "add_all(const real* x, local scratch s, unsigned n, float3 v, struct S pair, "
            "image2d_t image); none()");
  const auto& parameters = kernels[0].parameters;
  EXPECT_EQ(parameters[0].dtype, sk::DType::float64);
  EXPECT_EQ(parameters[1].kind, Kind::local);
  EXPECT_EQ(parameters[2].dtype, sk::DType::uint32);
  EXPECT_EQ(parameters[5].kind, Kind::opaque);
  EXPECT_EQ(kernels[0].required_block, sk::Extent(8, 2));
}

TEST(Inspect, ReadsCuda) {
  const auto kernels = sk::inspect({sk::Language::cuda, R"(
      #include <cuda_fp16.h>
      using Index = long long;
      extern "C" { __global__ void __launch_bounds__(64) a(__half const* __restrict__ local, Index n) {} }
      namespace n::m {
      template <class T, int N = 2> __global__ void b(Pair<T, int> p, std::uint8_t k = 1) {}
      template __global__ void b<float>(Pair<float, int>, std::uint8_t);
      }
      int main() { a<<<1, 1>>>(0, 0); })"});
  ASSERT_EQ(declarations(kernels),
            "a(const __half* local, Index n); n::m::b(Pair<T, int> p, std::uint8_t k)");
  EXPECT_EQ(kernels[0].parameters[0].dtype, sk::DType::float16);
  EXPECT_EQ(kernels[0].parameters[1].dtype, sk::DType::int64);
  EXPECT_EQ(kernels[1].parameters[1].dtype, sk::DType::uint8);
}

TEST(Inspect, RefusesHalfASource) {
  EXPECT_TRUE(fails_with(sk::ErrorCode::build_failed, {"source:2", "'{'"},
                         [] { sk::inspect({.code = "kernel void k()\n{ int a;"}); }));
}

const std::string two_entries = R"(// A comment with .entry in it.
.version 8.0
.target sm_90
.func helper(.param .b32 a) { ret; }
.extern .entry elsewhere(.param .u32 a);
.visible .entry plain(
  .param .u64 .ptr .global .align 1 p0, .param .u64 p1, .param .f32 p2, .param .b32 p3,
  .param .align 8 .b8 p4[24])
.reqntid 32, 4
.pragma "nounroll";
{ { ret; } }
.entry _ZN2ns5scaleIfEEvPKT_i(.param .u64 p0, .param .u32 p1) { ret; })";

TEST(Inspect, ReadsPtx) {
  const auto kernels = sk::inspect({sk::Language::ptx, two_entries});
  ASSERT_EQ(declarations(kernels),
            "plain(u64, u64, f32, b32, b8[24]); ns::scale<float>(const float*, int)");
  EXPECT_EQ(kernels[0].parameters,
            (std::vector<sk::Parameter>{{"", "u64", Kind::pointer, {}, 8},
                                        {"", "u64", Kind::word, sk::DType::uint64, 8},
                                        {"", "f32", Kind::scalar, sk::DType::float32, 4},
                                        {"", "b32", Kind::word, {}, 4},
                                        {"", "b8[24]", Kind::bytes, {}, 24}}));
  EXPECT_EQ(kernels[0].required_block, sk::Extent(32, 4));
  EXPECT_FALSE(kernels[1].required_block);
  EXPECT_TRUE(kernels[1].parameters[0].read_only);
}

std::string name_of_entry(const std::string& symbol) {
  return sk::inspect({sk::Language::ptx, ".version 7.0 .entry " + symbol + "() { ret; }"})
      .at(0)
      .name;
}

TEST(Inspect, SpellsOutATemplateWithManyRepeatedTypes) {
  EXPECT_EQ(
      name_of_entry("_ZN1a1b16sparse_transposeI6__halffLi4ELi8EEEvPKT_S5_PKT0_S8_PS3_S9_PS6_4Tile"
                    "IS3_XT1_EESB_IS6_XT2_EEPKiSF_PKlPlSI_"),
      "a::b::sparse_transpose<__half, float, 4, 8>");
}

TEST(Inspect, ASymbolThatWouldNeverBeSpeltOutStaysMangled) {
  // Each parameter is A<P, P>, where P is the one before.
  std::string repeated_types = "_Z1f1AIiiE";
  for (const char id : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    repeated_types += fmt::format("S_IS{0}_S{0}_E", id);
  // Each function takes its template argument, a type within the one before, four times.
  std::string nested_functions = "1fIiEvT_";
  for (int depth = 0; depth < 20; ++depth)
    nested_functions = fmt::format("1fIZ{}E1XEvT_T_T_T_", nested_functions);
  // Each pack of 40 is expanded within the pattern of the one before.
  std::string pattern = "T_";
  for (int depth = 0; depth < 8; ++depth) pattern = fmt::format("1AIT_Dp{}E", pattern);
  const std::string nested_packs = fmt::format("_Z1fIJ{}EEv{}", std::string(40, 'i'), pattern);
  for (const std::string& symbol : {repeated_types, "_Z" + nested_functions, nested_packs})
    EXPECT_EQ(name_of_entry(symbol), symbol);
}

TEST(Inspect, RefusesBrokenBinaries) {
  const auto reading = [](sk::Language language, const std::string& code) {
    return [=] { sk::inspect({language, code, "file"}); };
  };
  EXPECT_TRUE(refuses({"file", ".version"}, reading(sk::Language::ptx, "int main() {}")));
  for (const char* end : {".param .f32", "ret; } }"}) {
    const std::string part = two_entries.substr(0, two_entries.find(end));
    EXPECT_TRUE(refuses({"truncated"}, reading(sk::Language::ptx, part)));
  }
  EXPECT_TRUE(refuses({"file", "not an ELF"}, reading(sk::Language::cubin, "text")));
  EXPECT_TRUE(refuses({"NVIDIA"}, [] { sk::inspect(sk::read_source("/proc/self/exe")); }));
}

}  // namespace
