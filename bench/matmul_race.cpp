#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "blas.hpp"

namespace race {
namespace {

/// The largest error over sum |a| |b| in a sample of the results, the first and last among them.
/// The greater of sqrt(k) and 8 roundings is allowed.
double matmul_error(const HostArray& a, const HostArray& b, const HostArray& c, std::size_t k,
                    double rounding) {
  constexpr std::size_t samples = 1009;
  const std::size_t n = b.size() / k;
  double error = 0;
  for (std::size_t sample = 0; sample <= samples; ++sample) {
    const std::size_t index = (c.size() - 1) * sample / samples;
    long double sum = 0;
    double magnitude = 0;
    for (std::size_t i = 0; i < k; ++i) {
      const long double term =
          static_cast<long double>(a[index / n * k + i]) * b[i * n + index % n];
      sum += term;
      magnitude += std::abs(static_cast<double>(term));
    }
    error = worse(error, std::abs(static_cast<double>(c[index] - sum)) / magnitude);
  }
  return error / (rounding * std::max(std::sqrt(static_cast<double>(k)), 8.0));
}

}  // namespace

void race_matmul(const Settings& settings, const Sizes& sizes) {
  const std::size_t m = sizes[0];
  const std::size_t k = sizes[1];
  const std::size_t n = sizes[2];
  const sk::Array a = random_array(settings, {m, k});
  const sk::Array b = random_array(settings, {k, n});
  const HostArray host_a(a);
  const HostArray host_b(b);
  const auto checked = [&](const BlasCall& multiplier, double rounding) {
    return Contestant{multiplier.name, multiplier.run, [&, multiplier, rounding] {
                        return matmul_error(host_a, host_b, multiplier.result(), k, rounding);
                      }};
  };
  Race race{.name = fmt::format("matmul:{}x{}x{}", m, k, n),
            .work = 2 * static_cast<double>(m * k * n),
            .unit = "GFLOP/s"};
  const auto invite = [&](const std::string& name, auto* peer) {
    race.invite(name, [&] { return checked(peer(settings, a, b), host_a.rounding()); });
  };
  if (settings.on_cpu()) invite("OpenBLAS", openblas);
  if (settings.device.backend() == "cuda") invite("cuBLAS", cublas);
  if (settings.device.backend() == "opencl") invite("CLBlast", clblast);

  const sk::Options options{.out = poisoned(settings, {m, n}), .precision = settings.precision};
  const BlasCall ours{fmt::format("stoker/{}", sk::matmul_path(a, b, options)),
                      [&] { sk::matmul(a, b, options); }, [&] { return HostArray(options.out); }};
  race.contestants.push_back(
      checked(ours, settings.precision == sk::Precision::tf32 ? 0x1p-11 : host_a.rounding()));
  run(settings, race);
}

}  // namespace race
