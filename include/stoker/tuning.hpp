#pragma once

// Searches for the kernel parameters that suit a device, and stores them.
//
// A process reads a device's stored tuning once, at its first operation there, and keeps it to the
// end. So tune() and reset_tuning() change only the processes that come after them.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "stoker/device.hpp"

namespace stoker {

#pragma GCC visibility push(default)

struct Setting {
  std::string name{};  ///< Such as "softmax.held_bytes".
  std::size_t value = 0;
  std::size_t default_value = 0;
};

/// "a=1, b=2".
std::string to_string(std::span<const Setting> settings);

struct StoredTuning {
  /// The device's file, which need not exist. Empty if there is no cache folder.
  std::filesystem::path path{};
  /// Every parameter that was searched, those that kept their defaults too. None if it is not
  /// tuned.
  std::vector<Setting> settings{};
  /// Empty unless there is a file that is not used.
  std::string why_ignored{};
};

StoredTuning stored_tuning(const Device& device);

/// Removes the device's file, and returns whether there was one.
bool reset_tuning(const Device& device);

/// The search of one parameter, or of the matmul's speeds together.
struct TuneStep {
  struct Candidate {
    std::string name{};
    /// The default's time over its own, as a geometric mean of the shapes. 0 if it was passed over.
    double speedup = 0;
    double noise = 0;     ///< Half the width of the 95% confidence interval, as a share of that.
    std::string fault{};  ///< Why it was passed over.
  };

  enum class Outcome {
    kept,     ///< No candidate beat the default twice.
    changed,  ///< One did.
    skipped,  ///< There is nothing to tune on this device, or no memory to do it in.
    failed,   ///< The default throws or is wrong.
  };

  std::string name{};
  Outcome outcome = Outcome::kept;
  std::string reason{};  ///< For `skipped` and `failed`, which store nothing.
  std::vector<std::string> shapes{};
  std::vector<Candidate> candidates{};
  std::vector<Setting> settings{};  ///< As they were stored.
  double speedup = 1;               ///< The winner's, in the second measurement.
};

std::string_view name_of(TuneStep::Outcome outcome);

struct TuneReport {
  std::vector<TuneStep> steps{};  ///< Those that are done.
  bool interrupted = false;
};

struct TuneProgress {
  const TuneReport& report;  ///< Valid only during the callback.
  double fraction;           ///< An estimate, from 0 to 1.
  std::string next;          ///< What is about to be done.
};

struct TuneOptions {
  /// Names from operations(). Each stands for all that share its kernels. Empty for all.
  std::vector<std::string> operations{};
  /// Called on this thread between measurements. False ends the search with the steps it has.
  std::function<bool(const TuneProgress& progress)> on_progress{};
};

/// Checks and times each candidate on the device's default queue, and waits. Each step is stored
/// as it ends. It throws before any work for an unknown operation or a folder that cannot be
/// written. Other threads' operations never see a candidate, but their work disturbs the timing.
TuneReport tune(const Device& device, const TuneOptions& options = {});

}  // namespace stoker

#pragma GCC visibility pop
