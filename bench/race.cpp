#include "race.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <random>
#include <thread>

#include "library.hpp"

namespace race {
namespace {

/// A contestant that has used this much time, and has three samples, takes no more turns.
constexpr double patience_seconds = 3;

/// OpenBLAS's threads spin for a while after a call, which would slow whoever comes next. After the
/// pause, threads can share one core for some milliseconds, so short work is first run for a while.
std::function<void()> settle_cpu(const sk::Queue& queue, const Contestant& contestant) {
  using std::chrono::milliseconds;
  using std::chrono::steady_clock;
  return [&contestant, queue, is_long = false]() mutable {
    std::this_thread::sleep_for(milliseconds(120));
    const auto start = steady_clock::now();
    while (!is_long && steady_clock::now() - start < milliseconds(100)) {
      const auto before = steady_clock::now();
      contestant.run();
      queue.wait();
      is_long = steady_clock::now() - before > milliseconds(200);
    }
  };
}

std::vector<sk::Samples> take_turns(const Settings& settings, const Race& race) {
  const sk::Queue queue = settings.device.queue();
  const bool on_device = race.clock == Clock::device && !settings.on_cpu();
  // The pauses on a CPU count against the budget.
  const double pauses = settings.on_cpu() ? 0.25 * static_cast<double>(settings.rounds) : 0;
  sk::Timer timer(queue, {.cache = on_device ? sk::Cache::cold : sk::Cache::warm,
                          .noise = 0,
                          .budget_seconds = patience_seconds + pauses,
                          .max_samples = settings.rounds,
                          .device_time = on_device,
                          .host_time = !on_device});
  std::vector<sk::Workload> works;
  for (const Contestant& contestant : race.contestants) {
    works.push_back({contestant.run});
    if (settings.on_cpu()) works.back().prepare = settle_cpu(queue, contestant);
  }
  std::vector<sk::Samples> samples;
  for (const sk::Timing& timing : timer.measure_in_turns(works))
    samples.push_back(on_device ? timing.device : timing.host);
  return samples;
}

template <class T>
sk::Array random_array_of(const sk::Device& device, const sk::Shape& shape) {
  static std::mt19937_64 engine(std::random_device{}());
  const sk::Array array = sk::empty(device, shape, sk::dtype_of<T>);
  // Drawing 2^28 values takes longer than a race, so a prime number of them repeats.
  std::vector<T> values(std::min<std::size_t>(array.size(), 4'194'301));
  std::normal_distribution<T> normal;
  for (T& value : values) value = normal(engine);
  for (std::size_t first = 0; first < array.size(); first += values.size()) {
    const auto part = std::span{values}.first(std::min(values.size(), array.size() - first));
    device.queue().write(array.buffer().sub(first * sizeof(T), part.size_bytes()), part);
  }
  return array;
}

}  // namespace

void Race::invite(const std::string& peer, const std::function<Contestant()>& make) {
  try {
    contestants.push_back(make());
  } catch (const Missing& missing) {
    fmt::print("# {} goes without {}: {}\n", name, peer, missing.what());
  }
}

void print_heading(const Settings& settings) {
  fmt::print("# {}: {}, {}\n", settings.device.id(), settings.device.properties().name,
             name_of(settings.dtype));
  fmt::print("# Rate and speed are from the median. An error of 1 is the most allowed.\n");
  fmt::print("{:<24} {:<22} {:>11} {:>11} {:>17} {:>7} {:>6}\n", "race", "contestant", "median_us",
             "best_us", "rate", "speed", "error");
}

void run(const Settings& settings, const Race& race) {
  const std::vector<sk::Samples> samples = take_turns(settings, race);
  const auto median = [&](std::size_t index) { return samples[index].median; };
  const double microseconds = 1e6 / static_cast<double>(race.calls);
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const Contestant& contestant = race.contestants[index];
    const double error = contestant.error();
    const std::string rate =
        race.unit.empty() ? ""
                          : fmt::format("{:.1f} {}", race.work / median(index) / 1e9, race.unit);
    fmt::print("{:<24} {:<22} {:>11.2f} {:>11.2f} {:>17} {:>6.3f}x {:>6.2f}\n", race.name,
               contestant.name, median(index) * microseconds,
               samples[index].seconds[0] * microseconds, rate, median(0) / median(index), error);
    if (!(error <= 1))
      throw std::runtime_error(
          fmt::format("{}: {} gave a wrong result", race.name, contestant.name));
  }
  std::fflush(stdout);
}

sk::Array random_array(const Settings& settings, const sk::Shape& shape) {
  return settings.dtype == sk::DType::float32 ? random_array_of<float>(settings.device, shape)
                                              : random_array_of<double>(settings.device, shape);
}

sk::Array poisoned(const Settings& settings, const sk::Shape& shape) {
  sk::Array array = sk::empty(settings.device, shape, settings.dtype);
  settings.device.queue().set(array.buffer(), 0xff);
  return array;
}

HostArray::HostArray(const sk::Array& array)
    : dtype_(array.dtype()), bytes_(array.buffer().size()) {
  array.copy_bytes_to(bytes_);
}

double HostArray::operator[](std::size_t index) const {
  const auto element = [&](auto value) -> double {
    std::memcpy(&value, &bytes_[index * sizeof(value)], sizeof(value));
    return value;
  };
  return dtype_ == sk::DType::float32 ? element(0.0F) : element(0.0);
}

double add_error(const HostArray& a, const HostArray& b, const HostArray& c) {
  double error = 0;
  for (std::size_t i = 0; i < c.size(); ++i) {
    const double sum = a[i] + b[i];
    if (c[i] != sum) error = worse(error, std::abs((c[i] - sum) / sum) / c.rounding());
  }
  return error;
}

}  // namespace race
