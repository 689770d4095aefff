// Reading Triton's caches and our bundles, whole and damaged.

#include <cstdlib>

#include "formats/json_value.hpp"
#include "support/testing.hpp"
#include "support/triton_fixtures.hpp"

namespace {

namespace fs = std::filesystem;

// A copy of a fixture folder, to damage.
class CopiedFixture : public TemporaryFolder {
 public:
  explicit CopiedFixture(const char* folder) {
    fs::copy(triton_fixtures / folder, path(), fs::copy_options::recursive);
  }

  fs::path file(std::string_view name) const {
    for (const auto& found : fs::recursive_directory_iterator(path())) {
      if (found.path().filename() == name) return found;
    }
    throw std::logic_error("no such fixture");
  }

  void edit(std::string_view name, std::string_view from, std::string_view to) const {
    std::string text = sk::read_file(file(name), 1 << 20);
    write(file(name), text.replace(text.find(from), from.size(), to));
  }

  // The one problem that it now has must hold these words.
  testing::AssertionResult reports(std::initializer_list<std::string_view> words) const {
    const triton::Catalog catalog = triton::inspect(path());
    if (catalog.problems.size() != 1)
      return testing::AssertionFailure() << catalog.problems.size() << " problems";
    return refuses(words, [&] { throw sk::Error(sk::ErrorCode::bad_input, catalog.problems[0]); });
  }
};

sk::formats::TritonEntry only_entry(const fs::path& folder, const char* name) {
  return sk::formats::find_triton_entries(triton_fixtures / folder, name).entries.at(0);
}

TEST(TritonFiles, EveryFixtureIsRead) {
  const triton::Catalog catalog = triton::inspect(triton_fixtures);
  EXPECT_EQ(catalog.problems, std::vector<std::string>{});
  EXPECT_GT(catalog.variants.size(), 50U);
}

TEST(TritonFiles, HiddenParametersFollowTheRelease) {
  for (const auto& [release, pointers] :
       {std::pair{"3.0", 0U}, {"3.3", 1U}, {"3.6", 2U}, {"3.9", 2U}, {"xpu-3.3", 0U}}) {
    const auto entry = only_entry(release, "softmax_kernel");
    EXPECT_EQ(entry.variant.parameters.size(), 4U) << release;
    EXPECT_EQ(entry.scratch.size(), pointers) << release;
    EXPECT_EQ(entry.takes_local_memory, release[0] == 'x') << release;
    EXPECT_EQ(entry.variant.threads, 128U) << release;
  }
  EXPECT_EQ(only_entry("3.0", "place_kernel").cluster, sk::Extent{2});
  EXPECT_EQ(only_entry("3.9", "place_kernel").cluster, sk::Extent{2});
  EXPECT_EQ(only_entry("3.6", "device_tiles_kernel").scratch[0].size, 256U);
  const triton::Variant special = only_entry("cooperative", "").variant;
  EXPECT_TRUE(special.cooperative && special.dependent);
}

// No release of Intel's Triton after 3.3 can be installed from PyPI, so these follow its source.
TEST(TritonFiles, IntelsLaterConventionsAreToldApartByTheBinary) {
  const sk::Parameter pointer{.kind = sk::ParameterKind::pointer};
  const sk::Parameter local{.kind = sk::ParameterKind::local};
  const auto explain = [](std::size_t fields, const std::vector<sk::Parameter>& hidden) {
    sk::formats::TritonEntry entry;
    entry.scratch.resize(fields);
    explain_signature(entry, {.parameters = hidden}, "k.spv");
    return std::pair{entry.scratch.size(), entry.takes_local_memory};
  };
  using Found = std::pair<std::size_t, bool>;
  EXPECT_EQ(explain(1, {local}), Found(0, true));
  EXPECT_EQ(explain(1, {pointer, local}), Found(1, true));
  EXPECT_EQ(explain(2, {pointer, pointer, local}), Found(2, true));
  EXPECT_EQ(explain(2, {pointer, pointer}), Found(2, false));
  EXPECT_TRUE(refuses({"k.spv", "hidden"}, [&] { explain(2, {pointer, pointer, pointer}); }));
}

TEST(TritonFiles, IntelKernelsGetTheirOwnWarpSizeAndBuildFlags) {
  const auto entry = only_entry("xpu-3.3", "matmul_kernel");
  EXPECT_EQ(entry.variant.threads, 4U * 16);
  sk::DeviceProperties device;
  device.vendor_id = 0x8086;
  EXPECT_EQ(triton::build_options(entry, device).flags,
            std::vector<std::string>{"-cl-intel-256-GRF-per-thread"});
  device.type = sk::DeviceType::cpu;
  EXPECT_TRUE(triton::build_options(entry, device).flags.empty());
}

TEST(TritonFiles, SignaturesComeFromTheIr) {
  EXPECT_EQ(signature_of(only_entry("3.0", "scalars_kernel").variant),
            "scalars_kernel(*f64:16, f32, i1, i64)");
  for (const char* folder : {"3.6", "3.9", "sm80-3.6", "sm80-3.9"}) {
    EXPECT_EQ(signature_of(only_entry(folder, "host_tiles_kernel").variant),
              "host_tiles_kernel(source: descriptor<16x32xf32>, out: descriptor<16x32xf32>)");
  }
  const sk::TensorLayout map = *only_entry("3.6", "host_tiles_kernel").descriptors[0].map;
  EXPECT_EQ(map.box, (std::vector<std::uint32_t>{32, 16}));
  EXPECT_EQ(map.swizzle_bytes, 128U);
}

TEST(TritonFiles, UnusualParametersAreReadOrRefused) {
  const auto read = [](const std::string& parameters) {
    return sk::formats::read_triton_ir(
        "module {\r\n tt.func public @k(" + parameters + ") {\r\n }\r\n}\r\n", "k.ttir");
  };
  const auto ir = read(
      R"(%a: !tt.ptr<i8, 0> {tt.nv_tma_desc = 1 : i32} loc("a (1), \"b.py":1:0), %b: !tt.ptr<f8E4M3FN>, )"
      "%d: !tt.tensordesc<8xbf16> {tt.padding = 1 : i32, tt.shape.0.divisibility = 4 : i32}, %e: "
      "i32, %f: i64");
  ASSERT_EQ(ir.parameters.size(), 3U);
  EXPECT_EQ(ir.parameters[0].kind, triton::ParameterKind::tensor_map);
  EXPECT_EQ(ir.parameters[0].name, "");
  EXPECT_EQ(size_of(ir.parameters[1].dtype), 1U);
  EXPECT_EQ(ir.descriptors[0].nan_padding, true);
  EXPECT_EQ(ir.descriptors[0].assumptions.at(0).value, 4);
  EXPECT_TRUE(refuses({"k.ttir", "tt.novel"}, [&] { read("%a: i32 {tt.novel = 4 : i32}"); }));
  EXPECT_TRUE(refuses({"k.ttir", "i128"}, [&] { read("%a: i128"); }));
  EXPECT_TRUE(refuses({"lacks its sizes"}, [&] { read("%a: !tt.tensordesc<8x8xf32>, %b: i32"); }));
}

TEST(TritonFiles, AnEntryIsFoundByItsFolderAFileOrItsSymbol) {
  const CopiedFixture cache("other-block");
  const fs::path json = cache.file("add_kernel.json");
  cache.write(json.parent_path() / "__grp__add_kernel.json",
              R"({"child_paths": {"add_kernel.cubin": "/gone/add_kernel.cubin"}})");
  cache.write("tuned/add_kernel.autotune.json", "{}");
  for (const fs::path& path :
       {cache.path(), json.parent_path(), json, cache.file("add_kernel.source"),
        cache.file("__grp__add_kernel.json")}) {
    EXPECT_EQ(shortlist_of(path, "").entries.at(0).variant.path, json);
  }
  for (const char* extension : {".json", ".source", ".cubin"}) {
    fs::copy(fs::path(json).replace_extension(extension),
             cache.path() / (std::string("renamed") + extension));
  }
  fs::remove_all(json.parent_path());
  EXPECT_EQ(shortlist_of(cache.path(), "add_kernel").entries.at(0).symbol, "add_kernel");
  EXPECT_EQ(shortlist_of(cache.path(), "renamed").entries.at(0).symbol, "add_kernel");
  EXPECT_TRUE(refuses({"no usable Triton kernel 'sub'", "it has renamed"},
                      [&] { shortlist_of(cache.path(), "sub"); }));
  EXPECT_TRUE(refuses({"name one of add_kernel, "}, [&] { shortlist_of("3.0", ""); }));
  EXPECT_TRUE(refuses({"absent", "No such file"}, [&] { shortlist_of("absent", ""); }));
}

TEST(TritonFiles, AnEmptyPathIsTritonsOwnCache) {
  setenv("TRITON_HOME", "/home/someone", 1);
  unsetenv("TRITON_CACHE_DIR");
  EXPECT_EQ(triton::default_cache(), "/home/someone/.triton/cache");
  setenv("TRITON_CACHE_DIR", (triton_fixtures / "sm100").c_str(), 1);
  EXPECT_EQ(triton::inspect({}).variants.at(0).target, "sm_100");
  unsetenv("TRITON_CACHE_DIR");
  unsetenv("TRITON_HOME");
}

TEST(TritonFiles, AHalfWrittenEntryIsReportedAndHidesNoOther) {
  for (const auto& [name, missing] : {std::pair{"softmax_kernel.json", "no .json"},
                                      {"softmax_kernel.ttir", "no IR"},
                                      {"softmax_kernel.cubin", "no .cubin"}}) {
    const CopiedFixture cache("3.3");
    const fs::path file = cache.file(name);
    fs::resize_file(file, fs::file_size(file) / 2);
    EXPECT_TRUE(cache.reports({name}));
    fs::remove(file);
    EXPECT_TRUE(cache.reports({"softmax_kernel.json", missing}));
    EXPECT_TRUE(refuses({missing}, [&] { shortlist_of(cache.path(), "softmax_kernel"); }));
    EXPECT_EQ(shortlist_of(cache.path(), "add_kernel").entries.size(), 2U);
  }
}

TEST(TritonFiles, BadMetadataNamesTheFileAndTheCause) {
  const std::vector<std::array<const char*, 3>> edits{
      {R"("num_warps": 4)", R"("num_warps": "4")", R"(num_warps must be an integer, not "4")"},
      {R"("num_warps": 4)", R"("num_warps": 0)", "num_warps must be from 1"},
      {R"("shared": 0)", R"("shared": -1)", "shared must be from 0"},
      {R"("shared")", R"("unshared")", "no field 'shared'"},
      {R"("arch": 90)", R"("arch": {})", "target.arch must be an integer"},
      {R"("cuda")", R"("hip")", "only cuda and xpu"},
      {R"("name": "add_kernel")", R"("name": "add_kernel_0d1d2d3")",
       "names the kernel 'add_kernel_0d1d2d3', but it has add_kernel"},
      {"profile_scratch_size", "novel_scratch_size", "hidden ones that Stoker does not know"}};
  for (const auto& [from, to, cause] : edits) {
    const CopiedFixture cache("other-block");
    cache.edit("add_kernel.json", from, to);
    EXPECT_TRUE(cache.reports({"/add_kernel.", cause}));
  }
  const CopiedFixture cache("other-block");
  cache.edit("add_kernel.source", "%n: i32", "%n: i64");
  EXPECT_TRUE(cache.reports({"add_kernel.cubin", "parameter 3", "the IR's i64"}));
  cache.write(cache.file("add_kernel.json"), std::string(100000, '['));
  EXPECT_TRUE(cache.reports({"add_kernel.json", "nests"}));
}

TEST(TritonBundles, VersionOneOpens) {
  const triton::Catalog catalog = triton::inspect(triton_fixtures / "bundle-v1");
  EXPECT_TRUE(catalog.problems.empty());
  const triton::Variant& add = catalog.variants.at(0);
  EXPECT_EQ(signature_of(add), "add_kernel(a: *f32:16, b: *f32:16, out: *f32:16, n: i32:16)");
  EXPECT_EQ(add.constants.at("BLOCK"), "256");
  EXPECT_EQ(add.grid, "cdiv(n, 256)");
  EXPECT_EQ(add.target, "sm_90");
  EXPECT_EQ(catalog.variants.back().target, "Generic Xe");
  EXPECT_EQ(catalog.variants.back().where, "128 < columns and columns <= 1024");
}

TEST(TritonBundles, ANewerVersionIsRefused) {
  const CopiedFixture bundle("bundle-v1");
  bundle.edit("bundle.json", R"("version": 1)", R"("version": 2)");
  EXPECT_TRUE(fails_with(sk::ErrorCode::unsupported, {"bundle.json", "version 2", "newer Stoker"},
                         [&] { triton::inspect(bundle.path()); }));
}

TEST(TritonBundles, NoFileOutsideIsRead) {
  for (const char* start : {R"("entry": "../)", R"("entry": "/)", R"("entry": "a/../../)"}) {
    const CopiedFixture bundle("bundle-v1");
    bundle.edit("bundle.json", R"("entry": ")", start);
    EXPECT_TRUE(bundle.reports({"bundle.json", "variants[0].entry", "outside the bundle"}));
  }
  const CopiedFixture bundle("bundle-v1");
  const TemporaryFolder outside;
  const fs::path cubin = bundle.file("add_kernel.cubin");
  fs::rename(cubin, outside.path() / "moved");
  fs::create_symlink(outside.path() / "moved", cubin);
  EXPECT_TRUE(bundle.reports({"add_kernel.cubin", "outside the bundle"}));
}

TEST(TritonBundles, ABadVariantIsReportedAndHidesNoOther) {
  const std::vector<std::array<const char*, 3>> edits{
      {R"("cdiv", "n")", R"("cdiv", "a")", "no integer parameter"},
      {R"("cdiv")", R"("pow")", "not a known operation"},
      {R"({"name": "n", "type": "i32"})", R"({"name": "n", "value": 1})", "passes 3 arguments"},
      {R"("kernel": "add_kernel")", R"("kernel": 7)", "must be a string"}};
  for (const auto& [from, to, cause] : edits) {
    const CopiedFixture bundle("bundle-v1");
    bundle.edit("bundle.json", from, to);
    EXPECT_TRUE(bundle.reports({"bundle.json", "variants[0]", cause}));
    EXPECT_EQ(shortlist_of(bundle.path(), "add_kernel").entries.size(), 1U);
  }
}

TEST(TritonBundles, RulesHavePythonsMeaning) {
  const TemporaryFolder folder;
  const auto value = [&](const char* json) {
    return sk::formats::TritonRule(sk::formats::JsonValue::read(folder.write("rule", json)), {})
        .evaluate({});
  };
  EXPECT_EQ(value(R"(["//", -7, 2])"), -4);
  EXPECT_EQ(value(R"(["%", -7, 2])"), 1);
  EXPECT_EQ(value(R"(["cdiv", 9223372036854775807, 2])"), std::int64_t{1} << 62);
  EXPECT_EQ(value(R"(["max", ["*", 2, 3], ["-", 9, ["min", 1, ["+", 1, 1]]]])"), 8);
  EXPECT_EQ(value(R"(["or", 0, 5, ["//", 1, 0]])"), 5);
  EXPECT_EQ(value(R"(["and", ["<", 1, 2], [">=", 1, 2], ["//", 1, 0]])"), 0);
  EXPECT_TRUE(refuses({"1 % 0", "by zero"}, [&] { value(R"(["%", 1, 0])"); }));
  EXPECT_TRUE(refuses({"overflows"}, [&] { value(R"(["*", 4294967296, 4294967296])"); }));
}

}  // namespace
