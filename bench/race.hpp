#pragma once

// Timing contestants side by side, and the races that main.cpp offers.

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "stoker/stoker.hpp"

namespace sk = stoker;

namespace race {

struct Settings {
  sk::Device device;
  sk::DType dtype = sk::DType::float32;
  sk::Precision precision = sk::Precision::standard;
  std::size_t rounds = 15;
  std::string openblas = "libopenblas.so.0";
  std::string triton_fixtures = STOKER_TRITON_FIXTURES;

  bool on_cpu() const { return device.properties().type == sk::DeviceType::cpu; }
};

struct Contestant {
  std::string name;
  std::function<void()> run;
  /// The error of what run() left, as a multiple of what is allowed.
  std::function<double()> error;
};

enum class Clock {
  device,  ///< The Timer's device time, from a flushed cache. On a CPU it is the host's.
  host,    ///< Until the default queue is done.
};

struct Race {
  std::string name;
  Clock clock = Clock::device;
  /// Operations or bytes in one run, and the unit for 10^9 of them each second. Empty for none.
  double work = 0;
  std::string unit{};
  /// Calls in one run. Times are for one of them.
  std::size_t calls = 1;
  /// Speeds are given as multiples of the first's.
  std::vector<Contestant> contestants{};

  /// Adds a peer, or says why it is missing.
  void invite(const std::string& peer, const std::function<Contestant()>& make);
};

/// Times the contestants in turns and prints a line for each. Throws if a result is wrong.
void run(const Settings& settings, const Race& race);

void print_heading(const Settings& settings);

/// Unit normal values, others on each call.
sk::Array random_array(const Settings& settings, const sk::Shape& shape);
/// An array of NaN, so that a result that is not written shows.
sk::Array poisoned(const Settings& settings, const sk::Shape& shape);

/// A contiguous float array on the host.
class HostArray {
 public:
  explicit HostArray(const sk::Array& array);

  double operator[](std::size_t index) const;
  std::size_t size() const { return bytes_.size() / sk::size_of(dtype_); }
  std::span<std::byte> bytes() { return bytes_; }
  /// Half the spacing of its type at 1.
  double rounding() const { return dtype_ == sk::DType::float32 ? 0x1p-24 : 0x1p-53; }

 private:
  sk::DType dtype_;
  std::vector<std::byte> bytes_;
};

/// The greater, or NaN if either is.
inline double worse(double a, double b) { return a > b || a != a ? a : b; }

/// The error of c = a + b, where one rounding is allowed.
double add_error(const HostArray& a, const HostArray& b, const HostArray& c);

using Sizes = std::vector<std::size_t>;

void race_matmul(const Settings& settings, const Sizes& sizes);
void race_add(const Settings& settings, const Sizes& sizes);
void race_softmax(const Settings& settings, const Sizes& sizes);
void race_transpose(const Settings& settings, const Sizes& sizes);
void race_launch(const Settings& given, const Sizes& sizes);
void race_triton(const Settings& given, const Sizes& sizes);
void race_replay(const Settings& given, const Sizes& sizes);
void race_round_trip(const Settings& given, const Sizes& sizes);

}  // namespace race
