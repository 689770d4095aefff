#include "formats/source/c_types.hpp"

#include "support/testing.hpp"

namespace {

using sk::DType;
using sk::ParameterKind;
using sk::formats::TypeNames;
using Space = sk::formats::DeclaredParameter::Space;

std::optional<DType> type_of_real(const std::string& code) {
  return TypeNames(code).parameter({"x", "real"}).dtype;
}

TEST(TypeNames, MakesParametersOfBuiltInTypes) {
  const TypeNames names("");
  EXPECT_EQ(
      names.parameter({"p", "float4*", Space::global, true}),
      (sk::Parameter{"p", "const float4*", ParameterKind::pointer, DType::float32, 0, true, 16}));
  EXPECT_TRUE(names.parameter({"p", "int*", Space::constant}).read_only);
  EXPECT_EQ(names.parameter({"p", "int*", Space::local}).kind, ParameterKind::local);
  EXPECT_EQ(names.parameter({"p", "void*", Space::global}).dtype, std::nullopt);
  EXPECT_EQ(names.parameter({"n", "uint"}),
            (sk::Parameter{"n", "uint", ParameterKind::scalar, DType::uint32, 4}));
  EXPECT_EQ(names.parameter({"n", "unsigned long"}).dtype, DType::uint64);
  EXPECT_EQ(names.parameter({"v", "float3"}),
            (sk::Parameter{"v", "float3", ParameterKind::bytes, {}, 16}));
  EXPECT_EQ(names.parameter({"s", "struct Foo"}), (sk::Parameter{"s", "struct Foo"}));
  EXPECT_EQ(names.parameter({"i", "image2d_t", Space::global}).kind, ParameterKind::opaque);
}

TEST(TypeNames, FollowsTypedefs) {
  EXPECT_EQ(type_of_real("typedef unsigned char byte; typedef byte real;"), DType::uint8);
  EXPECT_EQ(type_of_real("#define T double\ntypedef T *pointer, real;"), DType::float64);
  EXPECT_EQ(type_of_real("void f() { typedef int real; } float typedef real;"), DType::float32);
  EXPECT_EQ(type_of_real("#ifdef WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif"),
            DType::float32);
  EXPECT_EQ(TypeNames("typedef short2 real;").parameter({"p", "real*", Space::global}).dtype,
            DType::int16);
}

TEST(TypeNames, NeverGuesses) {
  for (const char* code :
       {"typedef int real; typedef float real;", "typedef struct { float x; } real;",
        "typedef float real __attribute__((ext_vector_type(4)));", "// typedef float real;",
        "#ifdef cl_khr_fp64\ntypedef double real;\n#else\ntypedef float real;\n#endif",
        "#if __OPENCL_VERSION__ > 100\n#define float double\n#endif\ntypedef float real;",
        "#ifdef cl_khr_fp64\n#define WIDE\n#endif\n#ifndef WIDE\ntypedef float real;\n#endif",
        "#include <drivers_own.h>\n#ifndef WIDE\ntypedef float real;\n#endif"}) {
    EXPECT_EQ(type_of_real(code), std::nullopt) << code;
  }
}

}  // namespace
