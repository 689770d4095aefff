// Work that memory limits, beside a copy that moves as many bytes.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "blas.hpp"

namespace race {
namespace {

/// A race whose first contestant reads half of `elements` and writes the other half.
Race against_copy(const Settings& settings, std::string name, std::size_t elements) {
  const sk::Array from = random_array(settings, {elements / 2});
  const sk::Array to = poisoned(settings, from.shape());
  const auto error = [=] {
    // The end is enough to show that the driver's copy ran.
    const auto end_of = [](const sk::Array& array) {
      return HostArray(array.slice(0, {.start = -1}));
    };
    return end_of(from)[0] == end_of(to)[0] ? 0 : INFINITY;
  };
  const sk::Queue queue = settings.device.queue();
  return {.name = std::move(name),
          .work = static_cast<double>(elements * sk::size_of(settings.dtype)),
          .unit = "GB/s",
          .contestants = {{"copy", [=] { queue.copy(to.buffer(), from.buffer()); }, error}}};
}

/// Over a sample of the rows. An element may be off by (8 + max - x) ulps.
double softmax_error(const HostArray& x, const HostArray& y, std::size_t length) {
  const std::size_t rows = x.size() / length;
  const std::size_t samples = std::min<std::size_t>(rows, 17);
  double error = 0;
  for (std::size_t sample = 0; sample <= samples; ++sample) {
    const std::size_t first = (rows - 1) * sample / samples * length;
    double maximum = x[first];
    long double sum = 0;
    for (std::size_t i = first; i < first + length; ++i) maximum = std::max(maximum, x[i]);
    for (std::size_t i = first; i < first + length; ++i) sum += std::exp(x[i] - maximum);
    for (std::size_t i = first; i < first + length; ++i) {
      const auto exact = static_cast<double>(std::exp(x[i] - maximum) / sum);
      error = worse(error, std::abs(y[i] / exact - 1) / (2 * y.rounding() * (8 + maximum - x[i])));
    }
  }
  return error;
}

}  // namespace

void race_add(const Settings& settings, const Sizes& sizes) {
  const sk::Array a = random_array(settings, sizes);
  const sk::Array b = random_array(settings, sizes);
  const sk::Options options{.out = poisoned(settings, sizes)};
  Race race = against_copy(settings, fmt::format("add:{}", a.size()), 3 * a.size());
  race.contestants.push_back(
      {"stoker", [&] { sk::add(a, b, options); },
       [&] { return add_error(HostArray(a), HostArray(b), HostArray(options.out)); }});
  run(settings, race);
}

void race_softmax(const Settings& settings, const Sizes& sizes) {
  const sk::Array x = random_array(settings, sizes);
  const sk::Options options{.out = poisoned(settings, sizes)};
  Race race =
      against_copy(settings, fmt::format("softmax:{}x{}", sizes[0], sizes[1]), 2 * x.size());
  race.contestants.push_back(
      {"stoker", [&] { sk::softmax(x, options); },
       [&] { return softmax_error(HostArray(x), HostArray(options.out), sizes[1]); }});
  run(settings, race);
}

void race_transpose(const Settings& settings, const Sizes& sizes) {
  const sk::Array x = random_array(settings, sizes);
  const auto error = [&, given = HostArray(x)](const HostArray& y) {
    for (std::size_t i = 0; i < y.size(); ++i) {
      if (y[i] != given[i % sizes[0] * sizes[1] + i / sizes[0]]) return double{INFINITY};
    }
    return 0.0;
  };
  Race race =
      against_copy(settings, fmt::format("transpose:{}x{}", sizes[0], sizes[1]), 2 * x.size());
  if (settings.device.backend() == "opencl") {
    race.invite("CLBlast", [&] {
      const BlasCall peer = clblast_transpose(settings, x);
      return Contestant{peer.name, peer.run, [&error, peer] { return error(peer.result()); }};
    });
  }
  const sk::Options options{.out = poisoned(settings, {sizes[1], sizes[0]})};
  race.contestants.push_back({"stoker", [&] { sk::transpose(x, options); },
                              [&] { return error(HostArray(options.out)); }});
  run(settings, race);
}

}  // namespace race
