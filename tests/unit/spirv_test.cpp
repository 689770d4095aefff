#include "formats/spirv/spirv.hpp"

#include <algorithm>
#include <cstring>

#include "support/testing.hpp"

namespace {

using sk::DType;
using sk::ParameterKind;
using sk::formats::read_spirv;

sk::Source spirv_fixture(const std::string& name) {
  return sk::read_source(STOKER_SOURCE_DIR "/tests/fixtures/spirv/" + name + ".spv");
}

std::string with_word(std::string bytes, std::size_t offset, std::uint32_t word) {
  std::memcpy(&bytes.at(offset), &word, sizeof word);
  return bytes;
}

TEST(Spirv, IsKnownByItsContent) {
  const TemporaryFolder folder;
  const auto path = folder.write("kernel.bin", spirv_fixture("kernels").code);
  EXPECT_EQ(sk::read_source(path).language, sk::Language::spirv);
}

TEST(Spirv, TakesTypesFromTheSourceSpelling) {
  const auto kernels = sk::inspect(spirv_fixture("kernels"));
  ASSERT_EQ(kernels.size(), 5);
  EXPECT_EQ(to_string(kernels[0]), "add(int* data, int amount)");
  EXPECT_EQ(kernels[0].parameters[0].dtype, DType::int32);
  EXPECT_EQ(kernels[0].parameters[1].kind, ParameterKind::scalar);
  EXPECT_EQ(kernels[0].parameters[1].dtype, DType::int32);

  const sk::Signature& reverse = kernels[1];
  EXPECT_EQ(to_string(reverse), "reverse(const float* in, float* out, local float* scratch)");
  EXPECT_EQ(reverse.required_block, sk::Extent(8));
  EXPECT_TRUE(reverse.parameters[0].read_only);
  EXPECT_FALSE(reverse.parameters[1].read_only);
  EXPECT_EQ(reverse.parameters[1].alignment, 4);
  EXPECT_EQ(reverse.parameters[2].kind, ParameterKind::local);
}

TEST(Spirv, SizesValuesWithTheirPadding) {
  const auto parameters = sk::inspect(spirv_fixture("kernels")).at(2).parameters;
  std::vector<std::size_t> sizes(parameters.size());
  std::ranges::transform(parameters, sizes.begin(), &sk::Parameter::size);
  EXPECT_EQ(sizes, (std::vector<std::size_t>{0, 48, 9, 16, 1, 4}));
  EXPECT_EQ(parameters[1].kind, ParameterKind::bytes);
  EXPECT_EQ(parameters[3].kind, ParameterKind::bytes);
}

TEST(Spirv, ClaimsNoSignThatTheModuleDoesNotGive) {
  const sk::Signature store = sk::inspect(spirv_fixture("constants")).at(0);
  EXPECT_EQ(to_string(store), "store(i64*, i32)");
  EXPECT_EQ(store.parameters[0].dtype, std::nullopt);
  EXPECT_EQ(store.parameters[1].kind, ParameterKind::word);
}

TEST(Spirv, DemanglesSyclKernels) {
  const auto kernels = sk::inspect(spirv_fixture("vec_add_usm"));
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0].name, "sycl::_V1::detail::__pf_kernel_wrapper<vec_add_usm>");
  EXPECT_EQ(kernels[0].parameters.at(0).size, 8);
  EXPECT_EQ(kernels[0].parameters.at(1).size, 24);
  EXPECT_EQ(kernels[1].symbol, "_ZTS11vec_add_usm");
  EXPECT_EQ(to_string(kernels[1]), "vec_add_usm(float*, float*, float*)");
}

TEST(Spirv, ListsSpecialisationConstants) {
  const auto constants = read_spirv(spirv_fixture("constants").code, "k").constants;
  ASSERT_EQ(constants.size(), 2);
  EXPECT_EQ(constants[0].id, 7);
  EXPECT_EQ(constants[0].name, "value");
  EXPECT_EQ(constants[0].size, 8);
  EXPECT_EQ(constants[1].type, DType::boolean);
}

TEST(Spirv, NamesWhatADeviceLacks) {
  auto module = read_spirv(spirv_fixture("vec_add_usm").code, "k");
  sk::formats::SpirvSupport support{sk::formats::newest_spirv_version("SPIR-V_1.2 SPIR-V_1.0")};
  EXPECT_EQ(missing_capability(module, support), "SPIR-V 1.4");
  support.version = {1, 4};
  EXPECT_EQ(missing_capability(module, support), std::nullopt);
  module.capabilities.insert(module.capabilities.end(), {"Float64", "GroupNonUniformShuffle"});
  EXPECT_EQ(missing_capability(module, support), "the capability Float64");
  support.fp64 = true;
  support.opencl_extensions = "cl_khr_subgroup_shuffle_relative";
  EXPECT_EQ(missing_capability(module, support), "the capability GroupNonUniformShuffle");
  support.opencl_extensions = "cl_khr_fp64 cl_khr_subgroup_shuffle";
  EXPECT_EQ(missing_capability(module, support), std::nullopt);
}

TEST(Spirv, KeepsAnUnknownExtensionFromOpenClUnlessItIsAnnounced) {
  auto module = read_spirv(spirv_fixture("vec_add_usm").code, "k");
  module.extensions.emplace_back("SPV_ACME_teleport");
  sk::formats::SpirvSupport support{.version = {1, 4}, .opencl_extensions = "cl_khr_fp64"};
  EXPECT_EQ(missing_capability(module, support), "the extension SPV_ACME_teleport");
  support.opencl_extensions = "cl_acme_teleport";
  EXPECT_EQ(missing_capability(module, support), std::nullopt);
}

TEST(Spirv, DropsOnlyHints) {
  const std::string code = spirv_fixture("constants").code;
  const auto module = read_spirv(sk::formats::without_hints(code, "k"), "k");
  EXPECT_EQ(module.capabilities, (std::vector<std::string>{"Addresses", "Kernel", "Int64"}));
  EXPECT_TRUE(module.extensions.empty());
  EXPECT_EQ(module.kernels, read_spirv(code, "k").kernels);
  const std::string sycl = spirv_fixture("vec_add_usm").code;
  EXPECT_EQ(sk::formats::without_hints(sycl, "k"), sycl);
}

TEST(Spirv, RefusesForeignFiles) {
  EXPECT_TRUE(refuses({"shader.spv", "Vulkan"}, [] { sk::inspect(spirv_fixture("shader")); }));
  EXPECT_TRUE(refuses({"a.spv", "magic"}, [] { read_spirv("kernel void k() {}", "a.spv"); }));
  EXPECT_TRUE(refuses({"LLVM bitcode"}, [] { read_spirv("BC\xC0\xDE", "a.spv"); }));
  EXPECT_TRUE(refuses({"empty"}, [] { read_spirv("", "a.spv"); }));
}

TEST(Spirv, RefusesEveryTruncation) {
  const std::string code = spirv_fixture("vec_add_usm").code;
  for (std::size_t size = 4; size < code.size(); ++size) {
    ASSERT_TRUE(refuses({"truncated"}, [&] { read_spirv(code.substr(0, size), "k"); })) << size;
  }
}

TEST(Spirv, RefusesBadIds) {
  const std::string code = spirv_fixture("constants").code;
  // The module ends with OpStore's value, OpReturn and OpFunctionEnd.
  EXPECT_TRUE(refuses({"OpStore", "id 999"},
                      [&] { read_spirv(with_word(code, code.size() - 12, 999), "k"); }));
  EXPECT_TRUE(refuses({"unknown opcode 9999"},
                      [&] { read_spirv(with_word(code, code.size() - 20, 3 << 16 | 9999), "k"); }));
  EXPECT_TRUE(refuses({"bound"}, [&] { read_spirv(with_word(code, 12, 3), "k"); }));
}

TEST(Spirv, RefusesDamageThatCrashesIntelsCompiler) {
  const std::vector<std::pair<std::size_t, const char*>> flipped_bits{
      {2774, "OpSource"},      {3453, "after a string"}, {18602, "id 1083"},
      {17312, "for shaders"},  {21264, "too few"},       {7169, "as a scope"},
      {9649, "unknown value"}, {11691, "2112 bits"},     {12426, "member 1024"},
      {13253, "OpTypeArray"},  {14594, "as a type"},     {16133, "as a value"},
      {16576, "wrong type"},   {17281, "takes a part"},  {21601, "OpULessThan"},
      {23712, "OpFAdd"}};
  for (const auto& [bit, cause] : flipped_bits) {
    std::string code = spirv_fixture("vec_add_usm").code;
    code[bit / 8] = static_cast<char>(code[bit / 8] ^ 1 << bit % 8);
    EXPECT_TRUE(refuses({cause}, [&] { read_spirv(code, "k"); })) << bit;
  }
}

TEST(Spirv, DamageToAnyWordIsReadOrRefused) {
  const std::string code = spirv_fixture("vec_add_usm").code;
  std::size_t refused = 0;
  for (std::size_t offset = 0; offset < code.size(); offset += 4) {
    for (const std::uint32_t word : {0U, 5U, 0xFFFFFFFFU}) {
      try {
        read_spirv(with_word(code, offset, word), "k");
      } catch (const sk::Error& error) {
        ASSERT_EQ(error.code(), sk::ErrorCode::bad_input);
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, code.size() / 4);
}

}  // namespace
