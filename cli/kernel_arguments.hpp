#pragma once

// The ARGs of `stoker run`.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "guarded_array.hpp"
#include "json.hpp"

namespace stoker::cli {

/// One ARG, as typed.
struct ArgumentText {
  enum class Form { input, output, in_place, number, typed_number, local, bytes };

  std::string text;
  Form form = Form::input;
  std::string path{};
  DType dtype = DType::float32;
  Shape shape{};
  std::optional<Argument> value{};  ///< For `local`, `bytes` and a number with its type.
};

/// Checks its form, and opens no file.
ArgumentText parse_argument(const std::string& text);

class KernelArguments {
 public:
  /// Checks the form of each ARG, and that each output can be written. It needs no device.
  explicit KernelArguments(const std::vector<std::string>& texts);

  /// Reads the files, zeroes the outputs and types the numbers. Call it once. With
  /// `without_probe`, the last parameter is the probe's and takes no ARG.
  void load(const Kernel& kernel, bool without_probe);
  void load(const triton::Kernel& kernel);
  const std::vector<Argument>& values() const { return values_; }

  /// Keeps a copy of the inputs that the kernel may write to. False if memory is short.
  bool remember();
  /// Puts back what remember() kept, and zeroes the outputs, so that a launch does the same work.
  void restore() const;

  /// Writes every output before it replaces any, and none if the kernel wrote outside an array.
  std::vector<SavedArray> save();

 private:
  Argument load_one(const ArgumentText& argument, const Parameter& parameter, const Device& device);
  Array load_array(const ArgumentText& argument, const Device& device, bool read_only);
  void check_guards() const;

  struct Writable {
    Buffer buffer;
    bool starts_zeroed = false;
    Buffer original{};
  };

  std::vector<ArgumentText> texts_;
  std::vector<Argument> values_;
  std::map<std::size_t, GuardedArray> arrays_;  // By the argument's index.
  std::vector<Writable> writables_;
  std::vector<NpyOutput> outputs_;
  std::vector<SavedArray> results_;  // One for each output.
};

}  // namespace stoker::cli
