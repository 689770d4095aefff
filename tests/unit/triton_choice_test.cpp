// The choice among a Triton kernel's variants. Addresses stand for arrays, as nothing runs.

#include "support/testing.hpp"
#include "support/triton_fixtures.hpp"

namespace {

template <class T = float>
T* at_address(std::uintptr_t address = 256) {
  return reinterpret_cast<T*>(address);
}

float* const aligned = at_address();

testing::AssertionResult is_refused(const triton::Shortlist& list,
                                    const std::vector<sk::Argument>& arguments,
                                    std::initializer_list<std::string_view> words) {
  return refuses(words, [&] { choose(list, arguments); });
}

// A cache with the entries of these fixtures.
class MergedCache : public TemporaryFolder {
 public:
  MergedCache(std::initializer_list<std::filesystem::path> folders) {
    for (const std::filesystem::path& folder : folders) {
      std::filesystem::copy(triton_fixtures / folder, path() / std::to_string(count_++),
                            std::filesystem::copy_options::recursive);
    }
  }

 private:
  int count_ = 0;
};

TEST(TritonChoice, TheMostSpecialisedVariantThatFitsIsChosen) {
  const triton::Shortlist add = shortlist_of("3.6", "add_kernel");
  const auto signature = [&](const sk::Argument& a, const sk::Argument& n) {
    return signature_of(chosen(add, {a, a, a, n}));
  };
  const std::string general = "add_kernel(a: *f32, b: *f32, out: *f32, n: i32)";
  EXPECT_EQ(signature(aligned, std::size_t{32}),
            "add_kernel(a: *f32:16, b: *f32:16, out: *f32:16, n: i32:16)");
  EXPECT_EQ(signature(aligned, 33), general);
  EXPECT_EQ(signature(aligned, 1), general);
  EXPECT_EQ(signature(aligned + 1, 32), general);
  EXPECT_EQ(signature(aligned, 1U << 31),
            "add_kernel(a: *f32:16, b: *f32:16, out: *f32:16, n: i64:16)");
  EXPECT_EQ(signature(at_address<sk::Float16>(), 32),
            "add_kernel(a: *f16:16, b: *f16:16, out: *f16:16, n: i32:16)");
}

TEST(TritonChoice, ARefusalSaysWhyForEachVariant) {
  const triton::Shortlist add = shortlist_of("3.6", "add_kernel");
  const auto* half = at_address<sk::Float16>();
  EXPECT_TRUE(is_refused(
      add, {half, half, half, 33},
      {"argument 3 (n) is 33, not a multiple of 16",
       "argument 0 (a) is an array of float16, but must be *f32", "it takes 3 arguments, not 4"}));
  EXPECT_TRUE(is_refused(add, {half, half + 1, half, 32}, {"argument 1 (b) starts 2 bytes past"}));
  EXPECT_TRUE(is_refused(add, {aligned, aligned, aligned, (1L << 32) + 1},
                         {"4294967297, which does not fit i32"}));
  EXPECT_TRUE(is_refused(add, {aligned, aligned, aligned, UINT64_MAX - 15}, {"does not fit i64"}));
  EXPECT_TRUE(is_refused(add, {aligned, aligned, aligned, 32.0}, {"float64, but must be i32"}));
  EXPECT_TRUE(is_refused(add, {aligned, nullptr, aligned, 32}, {"stands for None"}));
  EXPECT_TRUE(is_refused(add, {aligned, sk::Buffer{}, aligned, 32}, {"a null Buffer"}));
  // An address as a number.
  EXPECT_TRUE(is_refused(add, {256L, aligned, aligned, 32}, {"is 256, but must be *f32"}));
  // A constexpr, and scratch pointers, that the caller need not pass.
  EXPECT_TRUE(is_refused(add, {aligned, aligned, aligned, 32, 256},
                         {"4 arguments, not 5", "constexprs are not passed"}));
  EXPECT_TRUE(
      is_refused(add, {aligned, aligned, aligned, 32, aligned, aligned}, {"4 arguments, not 6"}));
}

TEST(TritonChoice, VariantsThatDifferInAConstexprAreNeverGuessedBetween) {
  const MergedCache cache{"3.6", "other-block"};
  const triton::Shortlist add = shortlist_of(cache.path(), "add_kernel");
  for (const int n : {32, 33}) {
    EXPECT_TRUE(is_refused(add, {aligned, aligned, aligned, n},
                           {"differ in a constexpr", "ranges of 256", "ranges of 1024"}));
  }
  EXPECT_TRUE(refuses({"cache does not record constexprs"}, [&] {
    shortlist_of(cache.path(), "add_kernel", {.constants = {{"BLOCK", "256"}}});
  }));
  // Untyped memory leaves float16 and float32 open.
  const void* untyped = aligned;
  EXPECT_TRUE(is_refused(shortlist_of("3.6", "add_kernel"), {untyped, untyped, untyped, 32},
                         {"several variants"}));
  const MergedCache twice{"3.0", "3.0"};
  EXPECT_NO_THROW(
      chosen(shortlist_of(twice.path(), "add_kernel"), {aligned, aligned, aligned, 32}));
}

TEST(TritonChoice, AFoldedOneInACacheIsCheckedOnlyWhereItsPlaceIsCertain) {
  const triton::Variant folded =
      chosen(shortlist_of("3.6", "add_kernel", {.names = {"a", "b", "out", "n"}}),
             {aligned, aligned, aligned, 1});
  const triton::Shortlist add = shortlist_of(folded.path, "");
  EXPECT_TRUE(choose(add, std::vector<sk::Argument>{aligned, aligned, aligned, 1}).drops_folded);
  EXPECT_TRUE(is_refused(add, {aligned, aligned, aligned, 2}, {"3 arguments, not 4"}));

  // The same types would fit a matrix that is transposed.
  const std::vector<sk::Argument> by_rows{aligned, aligned, aligned, 9, 9, 9, 9, 1};
  const std::vector<sk::Argument> by_columns{aligned, aligned, aligned, 9, 9, 9, 1, 9};
  EXPECT_TRUE(is_refused(shortlist_of("3.6", "matmul_kernel"), by_columns, {"does not say which"}));
  triton::LoadOptions options{
      .names = {"a", "b", "out", "m", "n", "k", "b_row_step", "b_column_step"}};
  const triton::Shortlist matmul = shortlist_of("3.6", "matmul_kernel", options);
  EXPECT_EQ(chosen(matmul, by_rows).parameters[7].type, "1 or None");
  EXPECT_TRUE(is_refused(matmul, by_columns, {"(b_column_step) is 9, but was compiled in as 1"}));
  EXPECT_TRUE(refuses({"no names"}, [&] { shortlist_of("3.3", "matmul_kernel", options); }));
  options.names[3] = "rows";
  EXPECT_TRUE(
      refuses({"'m' is not among"}, [&] { shortlist_of("3.6", "matmul_kernel", options); }));
}

TEST(TritonChoice, AnArgumentThatIsLeftOutDoesNotChooseTheVariantThatFoldedIt) {
  EXPECT_TRUE(is_refused(shortlist_of("3.6", "add_kernel"), {aligned, aligned, aligned},
                         {"at least 4 arguments, not 3", "1 or a None compiled in"}));
}

TEST(TritonChoice, ABundleChoosesByItsRules) {
  const triton::Shortlist softmax = shortlist_of("bundle-v1", "softmax_kernel");
  EXPECT_EQ(chosen(softmax, {aligned, aligned, 3, 128}).constants.at("BLOCK"), "128");
  EXPECT_EQ(chosen(softmax, {aligned + 1, aligned, 1, 129}).constants.at("BLOCK"), "1024");
  EXPECT_TRUE(is_refused(softmax, {aligned, aligned, 3, 1025}, {"only for columns <= 128"}));

  const auto tile = [](int size, const triton::LoadOptions& options = {}) {
    return chosen(shortlist_of("bundle-v1", "matmul_kernel", options),
                  {aligned, aligned, aligned, size, size, size, size, 1})
        .constants.at("TILE");
  };
  EXPECT_EQ(tile(32), "16");
  EXPECT_EQ(tile(96), "32");
  EXPECT_EQ(tile(97), "16");
  EXPECT_EQ(tile(97, {.constants = {{"TILE", "32"}}}), "32");
  EXPECT_TRUE(
      refuses({"its TILE is 16, not 64"}, [&] { tile(97, {.constants = {{"TILE", "64"}}}); }));
}

TEST(TritonChoice, ABundleIsNotGuessedAtWhereItsRulesLeaveAChoice) {
  triton::Shortlist softmax = shortlist_of("bundle-v1", "softmax_kernel");
  for (triton::Entry& entry : softmax.entries) entry.rules->where.reset();
  EXPECT_TRUE(is_refused(softmax, {aligned, aligned, 3, 100},
                         {"several variants fit", "BLOCK=128", "BLOCK=1024"}));
  triton::Shortlist matmul = shortlist_of("bundle-v1", "matmul_kernel");
  for (triton::Entry& entry : matmul.entries) entry.variant.fallback = false;
  EXPECT_TRUE(is_refused(matmul, {aligned, aligned, aligned, 9, 9, 9, 9, 1},
                         {"chose none", "tuned for m == 96"}));
}

TEST(TritonChoice, CodeIsChosenForTheGpu) {
  const auto file = [](const char* gpu, const char* folder) {
    return make_shortlist(cuda_target(gpu), triton_fixtures / folder, "host_tiles_kernel", {})
        .entries.at(0)
        .binary;
  };
  EXPECT_EQ(file("sm_86", "sm80-3.6").extension(), ".cubin");
  EXPECT_EQ(file("sm_120", "sm80-3.6").extension(), ".ptx");
  EXPECT_EQ(file("sm_90", ".").extension(), ".cubin");
  const auto is_unsupported = [](std::string_view words, const std::function<void()>& action) {
    return fails_with(sk::ErrorCode::unsupported, {words}, action);
  };
  EXPECT_TRUE(is_unsupported("for sm_80, and cuda:0 is sm_75", [&] { file("sm_75", "sm80-3.6"); }));
  EXPECT_TRUE(is_unsupported("for sm_90, and cuda:0 is sm_100", [&] { file("sm_100", "3.6"); }));
  EXPECT_TRUE(is_unsupported("SPIR-V", [&] { shortlist_of("xpu-3.3", "add_kernel"); }));
  triton::Target small = cuda_target();
  small.properties.local_memory = 1024;
  EXPECT_TRUE(is_unsupported("bytes of shared memory", [&] {
    make_shortlist(small, triton_fixtures / "3.6", "matmul_kernel", {});
  }));
}

}  // namespace
