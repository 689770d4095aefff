// The float32 contract of docs/matmul-accuracy.md. On Hopper the sizes take the tensor cores.

#include <algorithm>
#include <cmath>

#include "support/conformance.hpp"
#include "support/matmul_data.hpp"

namespace {

namespace kinds = matmul_data;

struct ProductSize {
  std::size_t m;
  std::size_t n;
  std::size_t k;
};

/// Errors are the largest |c - exact| / sum|a||b|.
struct Verdict {
  double error = 0;
  double plain_loop_error = 0;
  std::size_t wrong_kind = 0;  ///< Finite, NaN or an infinity where float32 gives another.
};

/// A and the transpose of B, on the host.
struct HostProduct {
  HostProduct(const kinds::Kind& kind, ProductSize product_size)
      : size(product_size), a(fill(kind.a, size.m, 1)), b(fill(kind.b, size.n, 2)) {}

  std::vector<float> fill(kinds::Fill value, std::size_t lines, unsigned seed) const {
    std::mt19937 random(seed);
    std::normal_distribution<float> normal;
    std::vector<float> values(lines * size.k);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const float uniform = static_cast<float>(random() >> 8) * 0x1p-24F;
      values[i] = value({i / size.k, i % size.k, size.k, normal(random), uniform});
    }
    return values;
  }

  sk::Array a_on(const sk::Device& device) const {
    return sk::asarray(device, a, {size.m, size.k});
  }
  sk::Array b_on(const sk::Device& device) const {
    return sk::asarray(device, b, {size.n, size.k}).transpose().copy();
  }

  /// Of a large product it takes diagonals, which still cross every row and column.
  Verdict judge(const std::vector<float>& c) const {
    const std::size_t step = (size.m * size.n * size.k / 30'000'000) | 1;
    Verdict verdict;
    for (std::size_t row = 0; row < size.m; ++row) {
      for (std::size_t column = row % step; column < size.n; column += step) {
        judge(&a[row * size.k], &b[column * size.k], c[row * size.n + column], verdict);
      }
    }
    return verdict;
  }

  void judge(const float* row, const float* column, float c, Verdict& verdict) const {
    double exact = 0;
    double magnitude = std::numeric_limits<double>::min();
    float plain = 0;
    for (std::size_t k = 0; k < size.k; ++k) {
      const double term = static_cast<double>(row[k]) * column[k];
      exact += term;
      magnitude += std::abs(term);
      plain += static_cast<float>(term);
    }
    if (std::isfinite(plain) && std::isfinite(c)) {
      verdict.error = std::max(verdict.error, std::abs(c - exact) / magnitude);
      verdict.plain_loop_error =
          std::max(verdict.plain_loop_error, std::abs(plain - exact) / magnitude);
    } else if (c != plain && !(std::isnan(c) && std::isnan(plain))) {
      ++verdict.wrong_kind;
    }
  }

  void expect_contract(const std::vector<float>& c) const {
    const Verdict verdict = judge(c);
    EXPECT_EQ(verdict.wrong_kind, 0U);
    EXPECT_LE(verdict.error,
              std::max({2 * verdict.plain_loop_error, std::sqrt(size.k) * 0x1p-24, 0x1p-21}));
  }

  ProductSize size;
  std::vector<float> a;
  std::vector<float> b;
};

bool same_float_bits(const std::vector<float>& x, const std::vector<float>& y) {
  return std::ranges::equal(std::as_bytes(std::span{x}), std::as_bytes(std::span{y}));
}

bool is_sm_90(const sk::Device& device) {
  return device.backend() == "cuda" && device.properties().architecture == "sm_90";
}

/// On Hopper, the least K for each length of run. The repair cuts the last patches of each.
std::vector<ProductSize> contract_sizes(const sk::Device& device) {
  if (is_sm_90(device)) return {{2100, 1601, 400}, {1031, 1100, 953}, {1100, 1027, 2764}};
  return {{101, 131, 400}};
}

std::vector<float> fast_product(const sk::Array& a, const sk::Array& b,
                                const sk::Options& options = {}) {
  EXPECT_EQ(sk::matmul_path(a, b, options) == "hopper", is_sm_90(a.device()));
  return sk::matmul(a, b, options).to_vector<float>();
}

std::vector<float> fast_product(const sk::Device& device, const HostProduct& product) {
  return fast_product(product.a_on(device), product.b_on(device));
}

void for_each_product(const sk::Device& device, const std::vector<kinds::Kind>& all,
                      const std::function<void(const HostProduct&)>& check) {
  for (const ProductSize& size : contract_sizes(device)) {
    for (const kinds::Kind& kind : all) {
      SCOPED_TRACE(testing::Message() << kind.name << ", K = " << size.k);
      check(HostProduct(kind, size));
    }
  }
}

void expect_contract(const sk::Device& device, const std::vector<kinds::Kind>& all) {
  for_each_product(device, all, [&](const HostProduct& product) {
    product.expect_contract(fast_product(device, product));
  });
}

/// These reach each way of computing a result: no repair, single repairs and whole patches.
const std::vector<kinds::Kind> each_repair = {
    {"none", kinds::normal, kinds::normal},
    {"single", kinds::rare_huge, kinds::rare_zero},
    {"whole", kinds::scaled_by_k<1>, kinds::scaled_by_k<-1>}};

TEST_P(Conformance, MatmulContractHoldsOnOrdinaryData) {
  expect_contract(device, kinds::ordinary());
}

TEST_P(Conformance, MatmulContractHoldsOnHostileData) { expect_contract(device, kinds::hostile()); }

TEST_P(Conformance, MatmulContractHoldsForNanAndInfinity) {
  expect_contract(device, kinds::non_finite());
}

TEST_P(Conformance, MatmulContractHoldsForSelectionsAndIntegers) {
  for_each_product(device, kinds::exact(), [&](const HostProduct& product) {
    const Verdict verdict = product.judge(fast_product(device, product));
    EXPECT_EQ(verdict.wrong_kind, 0U);
    EXPECT_EQ(verdict.error, 0);
  });
}

TEST_P(Conformance, MatmulContractHoldsInStrictPrecision) {
  for (const kinds::Kind& kind : each_repair) {
    const HostProduct product(kind, contract_sizes(device).front());
    const sk::Array a = product.a_on(device);
    const sk::Array b = product.b_on(device);
    const sk::Options strict = {.precision = sk::Precision::strict};
    EXPECT_NE(sk::matmul_path(a, b, strict), "hopper");
    product.expect_contract(sk::matmul(a, b, strict).to_vector<float>());
  }
}

TEST_P(Conformance, MatmulContractHoldsForViewsAndWritesOnlyTheOutput) {
  for (const kinds::Kind& kind : each_repair) {
    SCOPED_TRACE(kind.name);
    const HostProduct product(kind, contract_sizes(device).front());
    const auto [m, n, k] = product.size;
    // NaN all round shows any read or write outside a view.
    const auto frame = [&](std::size_t rows, std::size_t columns) {
      const std::vector<float> nans((rows + 2) * (columns + 4), NAN);
      return sk::asarray(device, nans, {rows + 2, columns + 4});
    };
    const auto inside = [](const sk::Array& x) { return x.slice(0, {1, -1}).slice(1, {1, -3}); };
    const sk::Array a = sk::copy(product.a_on(device), {.out = inside(frame(k, m)).transpose()});
    const sk::Array b = sk::copy(product.b_on(device), {.out = inside(frame(n, k)).transpose()});
    const sk::Array c = frame(m, n);

    product.expect_contract(fast_product(a, b, {.out = inside(c)}));
    const auto is_written = [](float value) { return !std::isnan(value); };
    EXPECT_EQ(std::ranges::count_if(c.to_vector<float>(), is_written), m * n);

    const sk::Slice backwards = {.step = -1};
    product.expect_contract(fast_product(a.slice(1, backwards), b.slice(0, backwards)));
  }
}

TEST_P(Conformance, MatmulContractHoldsInReplaysWithTheSameBits) {
  const HostProduct first(each_repair.back(), contract_sizes(device).front());
  const sk::Array a = first.a_on(device);
  const sk::Array b = first.b_on(device);
  sk::Array c;
  const sk::CommandList list = queue.capture([&] { c = sk::matmul(a, b); });
  for (const std::size_t kind : {2, 0, 1, 0}) {
    const HostProduct product(each_repair[kind], first.size);
    sk::copy(product.a_on(device), {.out = a});
    sk::copy(product.b_on(device), {.out = b});
    queue.submit(list);
    const std::vector<float> replayed = c.to_vector<float>();
    product.expect_contract(replayed);
    EXPECT_TRUE(same_float_bits(replayed, fast_product(a, b))) << each_repair[kind].name;
  }
}

TEST_P(Conformance, MatmulContractHoldsWithNoMemoryForAWorkspace) {
  const HostProduct product(each_repair.front(), contract_sizes(device).front());
  const sk::Array a = product.a_on(device);
  const sk::Array b = product.b_on(device);
  const sk::Array c = sk::empty(device, {product.size.m, product.size.n});
  device.wait();
  const sk::Pool pool = device.pool();
  const std::size_t cap = pool.cap();
  pool.trim();
  pool.set_cap(pool.statistics().used_bytes);
  EXPECT_NO_THROW(sk::matmul(a, b, {.out = c}));
  pool.set_cap(cap);
  product.expect_contract(c.to_vector<float>());
}

TEST_P(Conformance, MatmulContractHoldsWithAnEpilogue) {
  for (const kinds::Kind& kind : each_repair) {
    SCOPED_TRACE(kind.name);
    const HostProduct product(kind, contract_sizes(device)[0]);
    const sk::Array a = product.a_on(device);
    const sk::Array b = product.b_on(device);
    const auto halved = [](const sk::Array& x) { return (x * 0.5).to_vector<float>(); };
    product.expect_contract(halved(sk::matmul(a, b, {.alpha = 2})));
    // The mean of two products that keep the contract, but for one more rounding.
    const sk::Array c = sk::matmul(a, b) * 4;
    product.expect_contract(
        sk::matmul(a, b, {.out = c, .alpha = 0.5, .beta = 0.125}).to_vector<float>());
  }
}

TEST_P(Conformance, MatmulContractHoldsForPreparedOperandsWithTheSameBits) {
  for (const kinds::Kind& kind : each_repair) {
    const HostProduct product(kind, contract_sizes(device)[0]);
    const sk::Array a = product.a_on(device);
    const sk::Array b = product.b_on(device);
    const sk::Prepared left(a, sk::Side::left);
    const sk::Prepared right(b, sk::Side::right);
    const std::vector<float> expected = fast_product(a, b);
    for (const sk::Array& c :
         {sk::matmul(left, b), sk::matmul(a, right), sk::matmul(left, right)}) {
      EXPECT_TRUE(same_float_bits(c.to_vector<float>(), expected)) << kind.name;
    }
  }
}

// What only the tensor-core path can get wrong, at sizes too large for a CPU.

// A repaired patch has the plain loop's error, which is several times the tensor cores'.
TEST_P(Conformance, HopperMatmulDoesNotRecomputeOrdinaryData) {
  if (!is_sm_90(device)) GTEST_SKIP() << "needs a Hopper GPU through CUDA";
  std::vector<kinds::Kind> all = kinds::ordinary();
  all.push_back({"sharper softmax rows", kinds::softmax<3>, kinds::normal});
  all.push_back({"zero lines", kinds::softmax<3>, kinds::some_zero_lines});
  for (const kinds::Kind& kind : all) {
    const HostProduct product(kind, contract_sizes(device).back());
    const Verdict verdict = product.judge(fast_product(device, product));
    EXPECT_LT(verdict.error, verdict.plain_loop_error / 2) << kind.name;
  }
}

// Edges of panels and blocks, last rounds of each kind, and a K that is cut into parts.
TEST_P(Conformance, HopperMatmulComputesEveryTile) {
  if (!is_sm_90(device)) GTEST_SKIP() << "needs a Hopper GPU through CUDA";
  const std::vector<ProductSize> shapes = {
      {1535, 1537, 447},  {1536, 1536, 448}, {2049, 2047, 449},  {2900, 2700, 512},
      {4097, 4097, 513},  {2048, 2048, 600}, {60000, 512, 1000}, {1000, 1000, 17001},
      {1000, 1020, 3000}, {500, 2000, 9001}};
  for (const ProductSize& size : shapes) {
    const HostProduct product({"", kinds::integers<100>, kinds::integers<7>}, size);
    const sk::Array a = product.a_on(device);
    const sk::Array b = product.b_on(device);
    const sk::Array exact = sk::matmul(a, b, {.precision = sk::Precision::strict});
    EXPECT_TRUE(fast_product(a, b) == exact.to_vector<float>()) << size.m << " x " << size.n;
  }
}

// One-hot lines reject some quarters of patches and not others, in patches that are cut and not.
TEST_P(Conformance, HopperMatmulFinishesEachResultOnce) {
  if (!is_sm_90(device)) GTEST_SKIP() << "needs a Hopper GPU through CUDA";
  for (const ProductSize& size :
       {contract_sizes(device)[0], {60000, 512, 1000}, {1000, 1020, 3000}}) {
    HostProduct product({"", kinds::integers<100>, kinds::integers<7>}, size);
    for (std::size_t row = 0; row < size.m; row += 41) {
      std::fill_n(&product.a[row * size.k], size.k, 0);
      product.a[row * size.k + row % size.k] = 1;
    }
    const sk::Array a = product.a_on(device);
    const sk::Array b = product.b_on(device);
    const sk::Prepared left(a, sk::Side::left);
    const sk::Array bias = b.slice(0, {0, 1});
    const sk::Array sums = sk::matmul(a, b, {.precision = sk::Precision::strict});
    const sk::Array old = a.slice(1, {0, 1}).broadcast_to(sums.shape());
    for (const int beta : {0, 3}) {
      const sk::Options options{.out = old.copy(),
                                .alpha = 2,
                                .beta = beta,
                                .bias = bias,
                                .activation = sk::Activation::relu};
      std::vector<float> expected = (sums * 2 + old * beta + bias).to_vector<float>();
      for (float& value : expected) value = std::max(value, 0.0F);
      EXPECT_EQ(sk::matmul_path(left, b, options), "hopper");
      EXPECT_TRUE(sk::matmul(left, b, options).to_vector<float>() == expected);
    }
  }
}

TEST_P(Conformance, HopperMatmulIndexesPast32Bits) {
  if (!is_sm_90(device)) GTEST_SKIP() << "needs a Hopper GPU through CUDA";
  const auto [m, n, k] = contract_sizes(device)[1];
  // A, B and C lie side by side, in rows so far apart that each passes element 2^32.
  const std::size_t pitch = (std::size_t{1} << 32) / (k - 10);
  const std::size_t bytes = m * pitch * sizeof(float);
  if (device.free_memory() < 2 * bytes) GTEST_SKIP() << "needs " << 2 * bytes << " bytes free";
  const sk::Buffer memory = device.allocate(bytes);
  const auto part = [&](const sk::Shape& shape, std::size_t offset) {
    return sk::Array(memory, sk::DType::float32, shape, {pitch, 1}, offset);
  };
  for (const kinds::Kind& kind : each_repair) {
    const HostProduct product(kind, contract_sizes(device)[1]);
    const sk::Array a = sk::copy(product.a_on(device), {.out = part({m, k}, 0)});
    const sk::Array b = sk::copy(product.b_on(device), {.out = part({k, n}, k)});
    product.expect_contract(fast_product(a, b, {.out = part({m, n}, k + n)}));
  }
}

}  // namespace
