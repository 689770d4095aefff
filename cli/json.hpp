#pragma once

// The results of the commands, and their form under --json. Each function prints one JSON value.

#include <optional>
#include <string>
#include <vector>

#include "shared.hpp"
#include "stoker/probe.hpp"
#include "stoker/timer.hpp"

namespace stoker::cli {

struct ListedDevice {
  Device device;
  std::optional<std::size_t> free_memory;
};

struct CheckedResult {
  std::string operation;
  std::string shape;
  std::string path{};
  double seconds = 0;
  double rate = 0;
  std::string unit{};
  double error = 0;
  double tolerance = 0;

  bool passed() const { return error <= tolerance; }
};

struct InspectedKernel {
  Signature signature;
  /// Both are given if a device built the kernel.
  std::string device{};
  std::optional<KernelProperties> properties{};
};

struct SavedArray {
  std::string path;
  Array array;
};

struct RunResult {
  Device device;
  std::string kernel{};
  std::optional<triton::Variant> variant{};
  Timing timing{};
  std::vector<SavedArray> outputs{};
  std::optional<ProbeResult> probe{};
};

void print_json(const std::vector<ListedDevice>& devices);
void print_json(const Device& device, const std::vector<CheckedResult>& results);
void print_json(const Device& device, std::string_view operation, const SavedArray& output);
void print_json(const std::vector<InspectedKernel>& kernels);
void print_json(const std::vector<triton::Variant>& variants);
void print_json(const RunResult& result);
void print_json(const Device& device, const StoredTuning& stored, const TuneReport& report);
/// Of `stoker probe`, with its product's size and error.
void print_json(const ProbeResult& result, std::size_t size, double error);

}  // namespace stoker::cli
