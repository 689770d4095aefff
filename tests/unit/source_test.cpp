#include <fmt/core.h>

#include "formats/source/preprocessor.hpp"
#include "formats/source/translation_unit.hpp"
#include "support/testing.hpp"
#include "support/text.hpp"

namespace {

using sk::formats::prepare;
using sk::formats::Preprocessing;

// What a compiler sees, with `describe` applied to each token.
template <class Describe>
std::string seen(const sk::Source& source, const sk::BuildOptions& options, Describe describe) {
  const std::string code = prepare(source, options).code;
  return sk::join(preprocess(code, Preprocessing::strict).tokens, " ", describe);
}

std::string seen(const sk::Source& source, const sk::BuildOptions& options = {}) {
  return seen(source, options, &sk::formats::Token::text);
}

std::string expanded(const std::string& code) { return seen({.code = code}); }

TEST(Source, TheLanguageComesFromTheContentOrTheExtension) {
  const TemporaryFolder folder;
  EXPECT_EQ(sk::read_source(folder.write("a b.CL", "x")).language, sk::Language::opencl_c);
  EXPECT_EQ(sk::read_source(folder.write("a.cu", "x")).language, sk::Language::cuda);
  EXPECT_EQ(sk::read_source(folder.write("a.ptx", "x")).language, sk::Language::ptx);
  EXPECT_EQ(sk::read_source(folder.write("a.bin", "\177ELF")).language, sk::Language::cubin);
  EXPECT_TRUE(refuses({"a.txt", ".cl"}, [&] { sk::read_source(folder.write("a.txt", "x")); }));
}

TEST(Source, TextIsTakenAsEditorsSaveIt) {
  EXPECT_EQ(expanded("\xEF\xBB\xBF#define A 1 \\\r\n 2\r\nA // \xC3\xA9\rB"), "1 2 B");
  EXPECT_EQ(expanded("#define A 1 \\ \t\n 2\nA // \\ \nB"), "1 2");
  EXPECT_EQ(expanded(std::string("\xFE\xFF\0k\0\xE9", 6)), "k\xC3\xA9");
  EXPECT_TRUE(refuses({"UTF-16"}, [] { expanded("\xFF\xFEk"); }));
  EXPECT_TRUE(refuses({"byte 1"}, [] { expanded(std::string("a\0b", 3)); }));
  EXPECT_TRUE(refuses({"limit"}, [] { expanded(std::string(33 << 20, ' ')); }));
}

TEST(Source, MacrosAndFlagsStayOnTheirOwnLines) {
  const sk::BuildOptions options{.flags = {"-DA=1 + 1", "-D", "B", "-DC", "-UC", "-w"},
                                 .macros = {{"F(x)", "x // twice"}}};
  EXPECT_EQ(seen({.code = "A B C F(2)"}, options), "1 + 1 1 C 2");
  EXPECT_EQ(prepare({}, options).flags, std::vector<std::string>{"-w"});
  for (const char* name : {"", "1A", "A B", "A\n", "A//", "A(x) y"}) {
    EXPECT_TRUE(refuses({"identifier"}, [&] { prepare({}, {.macros = {{name, "1"}}}); })) << name;
  }
  for (const char* value : {"1\n2", "1\r2", "1 \\", "1 /* 2"}) {
    EXPECT_TRUE(refuses({"own line"}, [&] { prepare({}, {.macros = {{"A", value}}}); })) << value;
  }
  EXPECT_TRUE(refuses({"-I", "value"}, [] { prepare({}, {.flags = {"-I"}}); }));
  EXPECT_TRUE(refuses({"PTX"}, [] { prepare({sk::Language::ptx}, {.macros = {{"A", "1"}}}); }));
}

TEST(Includes, AreFoundInMemoryThenBesideTheFileThenInFolders) {
  const TemporaryFolder folder;
  folder.write("my src/a.h", "hidden");
  folder.write("my src/sub/b.h", "#include \"c.h\"");
  folder.write("my src/sub/c.h", "beside");
  folder.write("one/c.h", "one");
  folder.write("two/d.h", "two");
  const auto path = folder.write("my src/k.cl", R"(#include "a.h"
    #include "sub/b.h" /* a comment
    #include "absent.h" */
    # include <c.h>
    // #include "absent.h"
    #include <d.h>)");
  const sk::BuildOptions options{.flags = {"-I" + (folder.path() / "two").string()},
                                 .include_dirs = {folder.path() / "one"},
                                 .headers = {{"a.h", "memory"}}};
  EXPECT_EQ(seen(sk::read_source(path), options), "memory beside one two");
}

TEST(Includes, KeepTheirNamesAndLineNumbers) {
  const sk::BuildOptions options{.macros = {{"M", "1"}}, .headers = {{"a.h", "\n\nx\n\n"}}};
  const sk::Source source{
      .code = "#include \"a.h\"\nx\n#if 0\n#include \"a.h\"\n#else\nx\n#endif\nx", .path = "k.cl"};
  EXPECT_EQ(seen(source, options, sk::formats::place_of), "a.h:3 k.cl:2 k.cl:6 k.cl:8");
}

TEST(Includes, FollowGuardsAndCycles) {
  const sk::BuildOptions options{
      .headers = {{"once", "#pragma once\n#include <guard>\nonce"},
                  {"guard", "#ifndef G\n#define G\n#include <once>\nguard\n#endif"},
                  {"plain", "plain"},
                  {"loop", "#include <loop>"}}};
  const auto with = [&](const std::string& code) { return seen({.code = code}, options); };
  EXPECT_EQ(with("#include <once>\n#include <once>\n#include <guard>"), "guard once");
  EXPECT_EQ(with("#if 0\n#include <once>\n#endif\n#include <once>"), "guard once");
  EXPECT_EQ(with("#if 1\n#include <once>\n#endif\n#include <once>"), "guard once");
  EXPECT_EQ(with("#include <guard>\n#undef G\n#include <guard>"), "once guard guard");
  EXPECT_EQ(with("#include <plain>\n#include <plain>"), "plain plain");
  EXPECT_EQ(with("#if 0\n#include <loop>\n#include <absent>\n#endif"), "");
  EXPECT_TRUE(fails_with(sk::ErrorCode::build_failed, {"loop", "includes itself"},
                         [&] { with("#include <loop>"); }));
}

TEST(Includes, ManyPathsToGuardedHeadersStaySmall) {
  sk::BuildOptions options;
  std::string includes;
  for (int index = 0; index < 40; ++index) {
    const std::string name = "h" + std::to_string(index);
    options.headers[name] = "#pragma once\n" + includes;
    includes += "#include <" + name + ">\n";
  }
  EXPECT_LT(prepare({.code = includes}, options).code.size(), 100'000);
}

TEST(Fingerprint, CoversFlagsMacrosAndIncludedFiles) {
  for (const char* name : {"k.cl", "k.cu"}) {
    const TemporaryFolder folder;
    folder.write("a.h", "#include \"b.h\"\n#include <cuda_fp16.h>");
    folder.write("b.h", "1");
    const sk::Source source = sk::read_source(folder.write(name, "#include \"a.h\""));
    const std::string first = prepare(source, {}).fingerprint;
    EXPECT_EQ(prepare(source, {}).fingerprint, first);
    EXPECT_NE(prepare(source, {.flags = {"-w"}}).fingerprint, first);
    EXPECT_NE(prepare(source, {.macros = {{"A", "1"}}}).fingerprint, first);
    EXPECT_NE(prepare(source, {.headers = {{"b.h", "3"}}}).fingerprint, first);
    folder.write("b.h", "2");
    EXPECT_NE(prepare(source, {}).fingerprint, first);
    folder.write("b.h", "#include NAME");
    EXPECT_EQ(prepare(source, {}).fingerprint, "");
  }
}

TEST(Preprocessor, ExpandsAsCDoes) {
  const std::string cat = "#define CAT_(a, b) a##b\n#define CAT(a, b) CAT_(a, b)\n#define N 4\n";
  EXPECT_EQ(expanded(cat + "CAT(float, N) CAT_(float, N) CAT(, x) CAT(x,) CAT(,) CAT(<, <)"),
            "float4 floatN x x <<");
  EXPECT_EQ(expanded(cat + "CAT(CAT(a, b), CAT(c, N))"), "abc4");
  EXPECT_EQ(expanded("#define a a b\n#define b a\na"), "a a");
  EXPECT_EQ(expanded("#define f(x) x * g\n#define g(x) f(x)\nf(2)(9) f"), "2 * 9 * g f");
  EXPECT_EQ(expanded("#define S(x) #x\nS(a  + \"b\") __LINE__"), R"("a + \"b\"" 2)");
  EXPECT_EQ(expanded("#define P(f, ...) p(f, ##__VA_ARGS__)\nP(1) P(1, (2, 3), 4)"),
            "p ( 1 ) p ( 1 , ( 2 , 3 ) , 4 )");
  EXPECT_EQ(expanded("#define F(x) [x]\n#define G (x)\nF(\n#if 0\n1\n#else\nG\n#endif\n)"),
            "[ ( x ) ]");
}

TEST(Preprocessor, EvaluatesConditionsAsCDoes) {
  for (const std::string condition :
       {"1 + 2 * 3 == 7", "-1 < 0", "-1 > 0u", "0x10 >> 2 == 4", "010 == 8", "-7 / 2 == -3",
        "-7 % 2 == -1", "1 || 1 / 0", "(0 ? 1 / 0 : 2) == 2", "!defined X && !defined(X)", "!X",
        "'A' == 65", "2 >= 2 && 2 <= 2 && !(2 > 2)", "!__has_builtin(x)",
        "(~0 & 6 ^ 3 | 8) == 13"}) {
    EXPECT_EQ(expanded("#if 0\na\n#elif " + condition + "\nb\n#else\nc\n#endif"), "b") << condition;
  }
}

TEST(Preprocessor, ReportsErrorsWithTheirPlace) {
  std::string doubling = "\n#define A0 x\n";
  for (int level = 1; level < 40; ++level) {
    doubling += fmt::format("#define A{0} A{1} A{1}\n", level, level - 1);
  }
  const std::vector<std::pair<std::string, std::string>> cases{{"\n#error don't", "source:2"},
                                                               {"#if 1", "no #endif"},
                                                               {"#endif", "no #if"},
                                                               {"#if 1 / 0\n#endif", "evaluate"},
                                                               {"#include <absent>", "absent"},
                                                               {"#define F(a)\nF(1, 2)", "takes 1"},
                                                               {"#define F(a)\nF(1", "lacks"},
                                                               {doubling + "A39", "too much"}};
  for (const auto& bad : cases) {
    EXPECT_TRUE(
        fails_with(sk::ErrorCode::build_failed, {bad.second}, [&] { expanded(bad.first); }));
  }
}

}  // namespace
