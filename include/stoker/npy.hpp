#pragma once

#include <filesystem>
#include <memory>

#include "stoker/array.hpp"

namespace stoker {

class OutputFile;

#pragma GCC visibility push(default)

/// Reads a .npy file or pipe a piece at a time. The array is contiguous whatever the file's order.
/// On return the file is closed, and the last work may still be on the default queue.
Array load_npy(const Device& device, const std::filesystem::path& path);

/// Waits for the array and saves it. An existing file is replaced whole or left as it was.
void save_npy(const std::filesystem::path& path, const Array& array);

/// save_npy in steps, so that a bad path is found before the work, and several files can all be
/// written before any is replaced. Without commit() the path is left as it was. One thread at a
/// time may use it.
class NpyOutput {
 public:
  /// Fails at once if the path cannot be written.
  explicit NpyOutput(const std::filesystem::path& path);
  NpyOutput(NpyOutput&& other) noexcept;
  NpyOutput& operator=(NpyOutput&& other) noexcept;
  ~NpyOutput();

  /// Waits for the array and writes it beside the path. Call it once.
  void write(const Array& array);
  /// Puts what was written in place.
  void commit();

 private:
  std::unique_ptr<OutputFile> file_;
  bool written_ = false;
};

}  // namespace stoker

#pragma GCC visibility pop
