#include "bench/sweep/references.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <random>

#include "stoker/ops.hpp"

namespace stoker::bench {
namespace {

std::size_t row_length(const HostArray& array) { return array.shape()[array.shape().size() - 1]; }

// A view with a stride of two.
Array spread_sample(const Device& device, const HostArray& input,
                    const std::vector<std::size_t>& indices, bool widen) {
  const DType dtype = widen && is_float(input.dtype()) ? DType::float64 : input.dtype();
  const std::size_t size = size_of(dtype);
  std::vector<std::byte> bytes(2 * indices.size() * size);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const double wide = input[indices[i]];
    const void* const same = input.bytes().data() + indices[i] * size_of(input.dtype());
    std::memcpy(&bytes[2 * i * size], dtype == DType::float64 ? &wide : same, size);
  }
  return from_bytes(device, bytes, {indices.size(), 2}, dtype).at(0, 1);
}

// Freivalds' method: C w = A (B w) for random signs w, which takes in every element at the cost of
// reading it. If each is within the tolerance, a row strays by 6 times the scale once in 10^7.
double error_of_row_sums(const HostArray& a, const HostArray& b, const HostArray& c) {
  const std::size_t depth = row_length(a);
  const std::size_t columns = row_length(c);
  std::minstd_rand random(static_cast<unsigned>(columns));
  std::vector<double> signs(columns);
  for (double& sign : signs) sign = std::bernoulli_distribution()(random) ? 1 : -1;
  // A row's product with the weights, and its length squared.
  const auto weigh = [](const HostArray& matrix, std::size_t row, const std::vector<double>& by) {
    std::pair<double, double> sums;
    for (std::size_t i = 0; i < by.size(); ++i) {
      const double value = matrix[row * by.size() + i];
      sums = {sums.first + value * by[i], sums.second + value * value};
    }
    return sums;
  };
  std::vector<double> weights(depth);
  double b_squares = 0;
  for (std::size_t row = 0; row < depth; ++row) {
    const auto [sum, squares] = weigh(b, row, signs);
    weights[row] = sum;
    b_squares += squares;
  }
  double error = 0;
  for (std::size_t row = 0; row < c.shape()[0]; ++row) {
    const auto [exact, a_squares] = weigh(a, row, weights);
    const auto [sum, c_squares] = weigh(c, row, signs);
    const double excess =
        std::abs(sum - exact) / 6 - last_place_if_half(std::sqrt(c_squares), c.dtype());
    if (!(excess <= 0)) error = worse_of(error, excess / std::sqrt(a_squares * b_squares));
  }
  return error;
}

// All that any reduction needs to know of a row.
struct RowSummary {
  RowSummary(const HostArray& input, std::size_t row) {
    const std::size_t length = row_length(input);
    // Sums are taken about the first value, so that the variance does not cancel.
    const double first = least = most = input[row * length];
    long double offsets = 0;
    long double squares = 0;
    for (std::size_t i = 0; i < length; ++i) {
      const double value = input[row * length + i];
      const long double offset = static_cast<long double>(value) - first;
      offsets += offset;
      squares += offset * offset;
      magnitude += std::abs(value);
      nonzero += value != 0 ? 1 : 0;
      if (value < least) std::tie(least, least_at) = std::pair(value, static_cast<double>(i));
      if (value > most) std::tie(most, most_at) = std::pair(value, static_cast<double>(i));
    }
    count = static_cast<double>(length);
    sum = static_cast<double>(offsets + static_cast<long double>(first) * count);
    variance = static_cast<double>((squares - offsets * offsets / count) / count);
  }

  double count, sum, variance, least, most;
  double magnitude = 0, nonzero = 0, least_at = 0, most_at = 0;
};

Expected reduced(std::string_view name, const HostArray& input, std::size_t row) {
  if (name == "prod") {
    const std::size_t length = row_length(input);
    long double product = 1;
    for (std::size_t i = 0; i < length; ++i) product *= input[row * length + i];
    const auto exact = static_cast<double>(product);
    return {exact, std::abs(exact) * static_cast<double>(length)};
  }
  const RowSummary of(input, row);
  if (name == "sum") return {of.sum, of.magnitude};
  if (name == "mean") return {of.sum / of.count, of.magnitude / of.count};
  if (name == "var") return {of.variance};
  if (name == "std") return {std::sqrt(of.variance)};
  if (name == "min") return {of.least};
  if (name == "max") return {of.most};
  if (name == "argmin") return {of.least_at};
  if (name == "argmax") return {of.most_at};
  if (name == "all") return {of.nonzero == of.count ? 1.0 : 0.0};
  if (name == "any" || name == "count_nonzero") return {of.nonzero};
  fail(ErrorCode::unsupported, "bench: {} has no check", name);
}

Check exact_check(bool holds, const char* method) { return {holds ? 0.0 : 1.0, 0, method}; }

}  // namespace

Check check_by_second_kernel(const Device& device, const Operation& operation,
                             const Options& options, HostInputs inputs, const HostArray& result) {
  constexpr std::size_t most = 1 << 18;
  const std::vector<std::size_t> indices = sample_indices(result.size(), most);
  // The step of nextafter is that of its type.
  const bool widen = device.properties().float64 && operation.name != "nextafter";
  std::vector<Array> samples;
  for (const HostArray& input : inputs)
    samples.push_back(spread_sample(device, input, indices, widen));
  const HostArray second(
      operation.apply(std::vector<Operand>(samples.begin(), samples.end()), options));
  // The loosest bound in docs/arrays.md.
  Check check = check_elements(
      result, ulps(18, result.dtype()),
      [&, next = std::size_t{0}](std::size_t) mutable { return Expected{second[next++]}; }, most);
  const std::string_view host = "the host";
  check.method.replace(
      check.method.find(host), host.size(),
      fmt::format("a strided {} run of the same operation", name_of(samples.back().dtype())));
  return check;
}

Check check_matmul(HostInputs inputs, const HostArray& result) {
  const HostArray& a = inputs[0];
  const HostArray& b = inputs[1];
  const std::size_t depth = row_length(a);
  const std::size_t columns = row_length(b);
  const auto exact = [&](std::size_t index) {
    const std::size_t row = index / columns;
    const std::size_t column = index % columns;
    Expected sums;
    for (std::size_t k = 0; k < depth; ++k) {
      const double product = a[row * depth + k] * b[k * columns + column];
      sums = {sums.value + product, sums.scale + std::abs(product)};
    }
    return sums;
  };
  const std::size_t most = std::clamp<std::size_t>((1 << 22) / depth, 16, 1 << 18);
  const double tolerance = ulps(std::max(8.0, std::sqrt(depth)), result.dtype());
  Check check = check_elements(result, tolerance, exact, most);
  if (result.size() > most && is_float(result.dtype())) {
    check.error = worse_of(check.error, error_of_row_sums(a, b, result));
    check.method = "a sample against the host, and all by random row sums";
  }
  return check;
}

Check check_softmax(const HostArray& input, const HostArray& result, bool logarithm) {
  const std::size_t length = row_length(input);
  std::size_t summed_row = SIZE_MAX;
  long double sum = 0;
  // The inputs are small enough to need no shift.
  return check_elements(result, ulps(16, result.dtype()), [&](std::size_t index) {
    if (std::exchange(summed_row, index / length) != index / length) {
      sum = 0;
      for (std::size_t i = 0; i < length; ++i) sum += std::exp(input[summed_row * length + i]);
    }
    const double weight = std::exp(input[index]) / static_cast<double>(sum);
    return logarithm ? Expected{std::log(weight), std::max(1.0, -std::log(weight))}
                     : Expected{weight};
  });
}

Check check_reduction(std::string_view name, const HostArray& input, const HostArray& result) {
  const bool picks = name == "min" || name == "max";
  // A product's scale grows with its length, but a long one is of signs and so exact.
  const bool is_exact = picks || (name == "prod" && row_length(input) > longest_rounded_product);
  return check_elements(result, is_exact ? 0 : ulps(name == "prod" ? 1 : 8, result.dtype()),
                        [&](std::size_t row) { return reduced(name, input, row); });
}

Check check_cumsum(const HostArray& input, const HostArray& result) {
  const std::size_t length = row_length(input);
  std::size_t next = 0;
  long double sum = 0;
  double magnitude = 0;
  return check_elements(result, ulps(16, result.dtype()), [&](std::size_t index) {
    if (const std::size_t start = index - index % length; next <= start)
      std::tie(next, sum, magnitude) = std::tuple(start, 0, 0);
    for (; next <= index; ++next) {
      sum += input[next];
      magnitude += std::abs(input[next]);
    }
    return Expected{static_cast<double>(sum), magnitude};
  });
}

Check check_sort(const HostArray& input, const HostArray& result) {
  const auto hash = [](double value) {
    const std::uint64_t mixed =
        std::rotl(std::bit_cast<std::uint64_t>(value), 32) * 0x9E3779B97F4A7C15;
    return mixed ^ mixed >> 29;
  };
  const std::size_t length = row_length(input);
  bool holds = true;
  for (std::size_t start = 0; start < input.size() && holds; start += length) {
    std::uint64_t difference = 0;
    for (std::size_t i = start; i < start + length; ++i) {
      difference += hash(input[i]) - hash(result[i]);
      holds = holds && (i == start || result[i - 1] <= result[i]);
    }
    holds = holds && difference == 0;
  }
  return exact_check(holds, "every row for its order, and for its values by a hash");
}

Check check_argsort(const HostArray& input, const HostArray& result) {
  const std::size_t length = row_length(input);
  bool holds = true;
  std::pair<double, double> before;
  for (std::size_t i = 0; i < input.size() && holds; ++i) {
    holds = result[i] >= 0 && result[i] < static_cast<double>(length);
    if (!holds) break;
    const std::pair key(input[i - i % length + static_cast<std::size_t>(result[i])], result[i]);
    holds = std::exchange(before, key) < key || i % length == 0;
  }
  return exact_check(holds, "every row for a stable order");
}

Check check_selection(const HostArray& mask, const HostArray* values, const HostArray& result) {
  std::size_t kept = 0;
  bool holds = true;
  for (std::size_t i = 0; i < mask.size() && holds; ++i) {
    if (mask[i] == 0) continue;
    holds = kept < result.size() &&
            result[kept] == (values != nullptr ? (*values)[i] : static_cast<double>(i));
    ++kept;
  }
  return exact_check(holds && kept == result.size(), "every element against the host");
}

Check check_scatter_add(HostInputs inputs, const HostArray& result) {
  // Only the sampled sums are kept.
  constexpr std::size_t most = 1 << 18;
  const std::vector<std::size_t> indices = sample_indices(result.size(), most);
  std::vector<bool> sampled(result.size());
  for (const std::size_t index : indices) sampled[index] = true;
  std::vector<double> added(indices.size());
  for (std::size_t i = 0; i < inputs[1].size(); ++i) {
    const auto index = static_cast<std::size_t>(inputs[1][i]);
    if (sampled[index])
      *(added.begin() + (std::ranges::lower_bound(indices, index) - indices.begin())) +=
          inputs[2][i];
  }
  const auto exact = [&, next = added.begin()](std::size_t index) mutable {
    return Expected{inputs[0][index] + *next++};
  };
  return check_elements(result, ulps(16, result.dtype()), exact, most);
}

Check check_distribution(const HostArray& result, double mean, double variance) {
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < result.size(); ++i) {
    const double standard = (result[i] - mean) / std::sqrt(variance);
    sum += standard;
    squares += standard * standard;
  }
  const auto count = static_cast<double>(result.size());
  // Six standard errors, and the step between values of the type.
  return {worse_of(std::abs(sum / count), std::abs(squares / count - 1) / 2),
          6 / std::sqrt(count) + last_place_if_half(2, result.dtype()),
          "the mean and the variance"};
}

}  // namespace stoker::bench
