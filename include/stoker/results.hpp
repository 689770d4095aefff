#pragma once

// What a sweep measured. It is plain data, which needs no device. Times are in microseconds, and a
// figure that was not measured is 0.

#include <string>
#include <string_view>
#include <vector>

namespace stoker::bench {

#pragma GCC visibility push(default)

enum class Status {
  ok,       ///< Measured, with the right result.
  failed,   ///< It threw, or its result is wrong.
  skipped,  ///< It does not fit the memory.
  thinned,  ///< Left out to keep to the time limit.
};

std::string_view name_of(Status status);

/// One kernel at one size. The first four members tell it from the other rows.
struct Row {
  std::string op{};
  std::string kernel{};  ///< "stoker" for the built-in operation.
  std::string dtype{};
  std::string shape{};  ///< Such as "4096x64".
  std::string path{};   ///< How the kernel computes this size, if it has several ways.

  Status status = Status::ok;
  std::string reason{};  ///< For any other status than `ok`.

  /// The median device time in each round. Rounds are far apart, and each has new arrays.
  std::vector<double> rounds_us{};
  /// Their lower quartile, which other work on the machine moves least.
  double device_us = 0;
  double spread = 0;  ///< Of the samples, as Samples::spread has it.
  bool throttled = false;
  /// Uploading the inputs, one run, and downloading the result.
  double round_trip_us = 0;

  double bytes = 0;  ///< That one run must read and write.
  double flops = 0;
  double rate = 0;
  std::string unit{};  ///< "GB/s", "GFLOP/s" or "TFLOP/s".
  double share = 0;    ///< The rate as a fraction of the limit that `share_of` names.
  std::string share_of{};

  double error = 0;
  double tolerance = 0;
  std::string check{};  ///< How the result was checked.
};

/// A rate that the device was seen to reach.
struct Limit {
  std::string name{};  ///< "copy", or a peak such as "float32 FMA".
  double rate = 0;
  std::string unit{};  ///< "GB/s" or "GFLOP/s".
};

/// Work that is the same in every build, so that a change in its time is the machine's.
struct Control {
  std::string name{};
  std::vector<double> rounds_us{};
};

struct Results {
  std::string device{};  ///< Its id.
  std::string name{};    ///< The device's.
  std::string driver{};
  std::string stoker{};  ///< The version that measured.
  /// The parameters that `stoker tune` had changed, as "name=value, ...".
  std::string tuning{};
  std::string date{};   ///< UTC, in ISO 8601.
  std::string cache{};  ///< "cold" or "warm".
  double seconds = 0;   ///< The whole sweep's.
  /// It was stopped early, so rows may be missing or have fewer rounds.
  bool interrupted = false;
  std::vector<Limit> limits{};
  std::vector<Control> controls{};
  std::vector<Row> rows{};
};

}  // namespace stoker::bench

#pragma GCC visibility pop
