#pragma once

#include <stdexcept>
#include <string>

namespace stoker {

#pragma GCC visibility push(default)

enum class ErrorCode {
  bad_input,      ///< A file, argument or shape that the caller must change.
  out_of_memory,  ///< The device, or the pool's cap, has no room.
  build_failed,   ///< A kernel did not compile; the message holds the build log.
  unsupported,    ///< No such device, or it lacks the feature.
  timed_out,      ///< A timed wait ran out; the work goes on.
  device_lost,    ///< A kernel faulted or the device went away; it takes no more work.
  system,         ///< Any other failure of a driver or of the operating system.
};

/// Every failure in Stoker. The message names the operation, the values at fault and the way out.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

/// Bad input that is an index out of range, or indices that do not suit an array.
class IndexError : public Error {
 public:
  explicit IndexError(const std::string& message) : Error(ErrorCode::bad_input, message) {}
};

/// Bad input whose type is unknown, or is not one that the operation or kernel takes.
class TypeError : public Error {
 public:
  explicit TypeError(const std::string& message) : Error(ErrorCode::bad_input, message) {}
};

/// A file that the system would not open, read or write.
class FileError : public Error {
 public:
  FileError(ErrorCode code, const std::string& message, int number)
      : Error(code, message), number_(number) {}

  /// The value of `errno`.
  int number() const noexcept { return number_; }

 private:
  int number_;
};

}  // namespace stoker

#pragma GCC visibility pop
