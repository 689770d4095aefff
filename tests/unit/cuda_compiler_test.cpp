#include <random>

#include "backends/cuda/compiler.hpp"
#include "backends/cuda/compiler/miscompilation.hpp"
#include "formats/cuda/binaries.hpp"
#include "ops/kernels.hpp"
#include "support/opencl_c_samples.hpp"
#include "support/testing.hpp"

namespace {

using sk::cuda::CompiledImage;

class Nvrtc : public testing::Test {
 protected:
  void SetUp() override {
    try {
      sk::cuda::compiler_identity(sk::Language::cuda);
    } catch (const sk::Error& error) {
      SKIP_EXCEPT_IN_CI(error.what());
    }
  }

  static CompiledImage build(const sk::Source& source, const sk::BuildOptions& options = {},
                             int capability = 90) {
    return sk::cuda::compile(sk::formats::prepare(source, options), capability);
  }

  static std::string ptx_of(const std::string& code, sk::BuildOptions options = {}) {
    options.flags.emplace_back("-arch=compute_90");
    return build({.code = code}, options).image;
  }

  static bool has(const std::string& text, std::string_view part) {
    return text.find(part) != std::string::npos;
  }
};

TEST_F(Nvrtc, CompilesTheConformanceSamplesWithoutWarnings) {
  for (const std::string& checks : {samples::language_checks, samples::function_checks}) {
    EXPECT_EQ(build({.code = samples::checks_header + checks}).info.log, "");
  }
  EXPECT_EQ(build({.code = samples::math}, {.macros = {{"REAL", "double"}}}).info.log, "");
}

TEST_F(Nvrtc, OpenClKernelsKeepTheirSignatures) {
  const auto kernels = build({.code = samples::groups}).info.signatures;
  ASSERT_EQ(kernels.size(), 4);
  EXPECT_EQ(kernels[1].required_block, sk::Extent(8, 8));
  EXPECT_EQ(to_string(kernels[2]),
            "reverse(int4* data, local uchar* marks, int4 offset, local int4* copy)");
  EXPECT_EQ(kernels[2].parameters[1].size, 4);
  EXPECT_EQ(kernels[2].parameters[2].size, 16);
  const auto awkward = build({.code = "struct S { char c; long n; };"
                                      "kernel void delete(struct S s) {} kernel void exp() {}"});
  EXPECT_EQ(awkward.info.signatures.at(0).name, "delete");
  EXPECT_EQ(awkward.info.signatures.at(0).parameters.at(0).size, 16);
}

TEST_F(Nvrtc, VectorsUseWideAccessesAndStayInRegisters) {
  const std::string ptx = ptx_of(R"(kernel void k(global float8* p, global const uchar16* q) {
      float8 v = p[1] * (float8)(1, 2, (float2)(3), convert_float4(q[0].s048c));
      v.even = v.hi.wzyx + INFINITY;
      p[0] = v; })");
  EXPECT_TRUE(has(ptx, "ld.global.v4.") && has(ptx, "st.global.v4."));
  EXPECT_FALSE(has(ptx, ".local") || has(ptx, "div.") || has(ptx, "st.global.f32"));
}

TEST_F(Nvrtc, AMiscompiledComparisonIsBuiltAgain) {
  const auto is_faulty = [](std::uint64_t low, std::uint64_t high) {
    const std::array words{low, high};
    return sk::cuda::has_miscompiled_comparison({reinterpret_cast<const char*>(&words), 16});
  };
  EXPECT_TRUE(is_faulty(0x000000ff1a1a7248, 0x000fe20007920300));   // VIMNMX.S16x2 R26, P1, P1
  EXPECT_TRUE(is_faulty(0x0000000500007848, 0x004fda0007800200));   // VIMNMX.U16x2 R0, P0, P0
  EXPECT_FALSE(is_faulty(0x0000000900097248, 0x002fda0007900300));  // VIMNMX.S16x2 R9, P0, P1
  EXPECT_FALSE(is_faulty(0x0000000400047248, 0x044fe20007fe0300));  // With no predicates.
  EXPECT_FALSE(is_faulty(0x1248, 0x200));
  EXPECT_FALSE(sk::cuda::has_miscompiled_comparison(
      build({.language = sk::Language::cuda, .code = samples::compared_maximum}).image));
}

TEST_F(Nvrtc, MathIsExactUnlessTheCallerAsks) {
  const std::string code =
      "kernel void k(global float* p) { p[0] = p[1] / p[2]; p[3] = p[4] * p[5] + p[6]; p[7] *= "
      "0.1; }";
  const std::string usual = ptx_of(code);
  EXPECT_TRUE(has(usual, "div.rn.f32") && has(usual, "fma.") && has(usual, ".f64"));
  EXPECT_TRUE(has(ptx_of(code, {.flags = {"-cl-fast-relaxed-math"}}), "div.approx"));
  EXPECT_TRUE(has(ptx_of(code, {.flags = {"-cl-denorms-are-zero", "-cl-mad-enable"}}), ".ftz"));
  EXPECT_FALSE(has(ptx_of(code, {.flags = {"-cl-single-precision-constant"}}), ".f64"));
  EXPECT_FALSE(has(ptx_of("#pragma OPENCL FP_CONTRACT OFF\n" + code), "fma."));
  EXPECT_TRUE(fails_with(sk::ErrorCode::build_failed, {"-cl-absent"},
                         [&] { ptx_of(code, {.flags = {"-cl-absent"}}); }));
}

TEST_F(Nvrtc, AnEarlyLaunchMakesNoLoadThatCouldPassItsWait) {
  const std::string code =
      "kernel void k(global float* restrict to, global const float* restrict from) {"
      "  to[0] = from[0]; }";
  EXPECT_TRUE(has(ptx_of(code), "ld.global.nc"));
  const std::string early =
      ptx_of("#pragma OPENCL EXTENSION stoker_early_launch : enable\n" + code);
  EXPECT_TRUE(has(early, "griddepcontrol.wait"));
  EXPECT_FALSE(has(early, "ld.global.nc"));
}

TEST_F(Nvrtc, WhatIsOutsideTheSubsetFailsToCompile) {
  for (const std::string body :
       {"float4 v = 0; v = v > 0 ? v : -v;", "float4 v = (float4)(1, 2, 3);",
        "float2 v = 0; *p = v.xz.x;", "float4 v = 0; (v.xy) = 1;", "int4 v = (int4)(*p > 0);",
        "int4 v = 1; v = v * 0.5f;", "half h; *p = h + h;", "local float a[4], *b;",
        "typedef local float shared_float; shared_float a[4];", "*p = abs(*p);",
        "typedef float pair __attribute__((ext_vector_type(2)));",
        "int q; *p = remquo(*p, *p, &q);", R"(printf("%2.1v4f", (float4)(0));)",
        "} kernel void image(image2d_t i) {"}) {
    EXPECT_TRUE(fails_with(sk::ErrorCode::build_failed, {"error"}, [&] {
      build({.code = "kernel void k(global float* p) {" + body + "}"});
    })) << body;
  }
}

TEST_F(Nvrtc, ErrorsPointIntoTheUsersFiles) {
  for (const auto language : {sk::Language::opencl_c, sk::Language::cuda}) {
    const sk::Source source{language, "#include \"a.h\"\n\nint f() { return second; }", "my k.cl"};
    const sk::BuildOptions options{.macros = {{"A", "1"}},
                                   .headers = {{"a.h", "\nint g() { return first; }"}}};
    EXPECT_TRUE(fails_with(sk::ErrorCode::build_failed, {"a.h(2)", "first", "my k.cl(3)", "second"},
                           [&] { build(source, options); }));
  }
}

TEST_F(Nvrtc, CudaKernelsGetExactTypes) {
  const TemporaryFolder folder;
  folder.write("my kernels/real.h", "\xEF\xBB\xBFusing Real = decltype(1.0);\r\n");
  const auto path = folder.write("my kernels/k.cu", R"(#include "real.h"
      struct Big { char bytes[5000]; };
      extern "C" __global__ void f(const Real* x, Real y, Big big) {}
      namespace ns { template <class T> __global__ void g(T* out, short n) {}
                     template __global__ void g<unsigned>(unsigned*, short); })");
  auto kernels = build(sk::read_source(path)).info.signatures;
  std::ranges::sort(kernels, {}, &sk::Signature::name);
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(to_string(kernels[0]), "f(const double* x, double y, Big big)");
  EXPECT_EQ(kernels[0].parameters[2].size, 5000);
  EXPECT_EQ(to_string(kernels[1]), "ns::g<unsigned int>(unsigned int* out, short n)");
}

TEST_F(Nvrtc, AKernelThatOnlyTheScanSeesDoesNoHarm) {
  const auto kernels = build({sk::Language::cuda, R"(
      #ifndef __CUDACC_VER_MAJOR__
      extern "C" __global__ void absent() {}
      #endif
      extern "C" __global__ void present(int n) {})"})
                           .info.signatures;
  ASSERT_EQ(kernels.size(), 1);
  EXPECT_EQ(kernels[0].parameters.at(0).size, 4);
}

// ptxas reports it when a change makes it spill, or run the tensor products one at a time.
TEST_F(Nvrtc, TheHopperMatmulCompilesWithoutSpills) {
  // The last is the boxes down a tile of halves, whose widest tilings have the least to spare.
  const std::vector<std::array<std::string, 4>> passes{
      {"split", "0", "0"},    {"multiply", "0", "0"},    {"repair", "0", "0"},
      {"multiply", "1", "0"}, {"repair", "1", "0"},      {"multiply", "0", "1"},
      {"join", "1", "1"},     {"halves", "1", "0", "3"}, {"halves", "1", "0", "2"}};
  for (const auto& [pass, finishes, in_parts, down] : passes) {
    const std::string log =
        build({sk::Language::cuda, sk::kernel_files().at("matmul/hopper/" + pass + ".cu")},
              {.flags = {"--ptxas-options=-v"},
               .macros = {{"RUN_STEPS", "4"},
                          {"IN_PARTS", in_parts},
                          {"DOWN", down},
                          {"ACROSS", "(6 - DOWN)"},
                          {"ON_EACH_SM", "1"},
                          {"BFLOAT16", "1"},
                          {"A_TURNED", "0"},
                          {"B_TURNED", "1"},
                          {"STORED", "BFloat16"},
                          {"BIAS", "Float16"},
                          {"FINISHES", finishes},
                          {"ACCUMULATES", finishes},
                          {"BIASED", finishes},
                          {"ACTIVATION", "2 * " + finishes}},
               .headers = sk::kernel_files()})
            .info.log;
    if (!has(log, "registers")) GTEST_SKIP() << "NVRTC's own cache answered, with no report";
    EXPECT_TRUE(has(log, " 0 bytes spill stores")) << log;
    EXPECT_FALSE(has(log, "warning") || has(log, "serialized")) << log;
  }
}

TEST_F(Nvrtc, AGpuNewerThanTheCompilerGetsPtx) {
  const sk::Source source{.code = "kernel void k(global int* p) { *p = STOKER_CUDA; }"};
  const CompiledImage compiled = build(source, {}, 990);
  EXPECT_TRUE(has(compiled.image, ".entry") && has(compiled.image, "990"));
  EXPECT_EQ(to_string(compiled.info.signatures.at(0)), "k(int* p)");
  EXPECT_TRUE(fails_with(sk::ErrorCode::unsupported, {"sm_20"}, [&] { build(source, {}, 20); }));
}

TEST_F(Nvrtc, ADamagedCubinIsReadWithinItsBounds) {
  const std::string cubin =
      build({sk::Language::cuda, "__global__ void k(int* p, char c) {}"}).image;
  EXPECT_EQ(to_string(sk::inspect({sk::Language::cubin, cubin}).at(0)), "k(int*, char)");
  for (std::size_t size = 0; size < cubin.size(); ++size) {
    ASSERT_TRUE(refuses({"cubin"}, [&] { sk::formats::read_cubin(cubin.substr(0, size), "k"); }));
  }
  std::minstd_rand random(cubin.size());
  for (int trial = 0; trial < 5000; ++trial) {
    std::string damaged = cubin;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    try {
      sk::formats::read_cubin(damaged, "k");
    } catch (const sk::Error& error) {
      ASSERT_EQ(error.code(), sk::ErrorCode::bad_input);
    }
  }
}

}  // namespace
