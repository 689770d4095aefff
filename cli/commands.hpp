#pragma once

// The commands, each in the file of its name. They print their results, and throw on failure.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stoker/dtype.hpp"
#include "stoker/extent.hpp"
#include "stoker/shape.hpp"
#include "stoker/source.hpp"

namespace stoker::cli {

struct CommonOptions {
  std::string device;  ///< Empty for the best.
  bool json = false;
  std::optional<std::string> trace;
};

struct ApplyOptions {
  std::string operation;
  std::vector<std::string> inputs;
  std::string output;
  std::map<std::string, std::string> attributes;
};

struct KernelFile {
  std::string path;
  BuildOptions build;
};

struct RunOptions {
  KernelFile file;
  std::string kernel;
  std::vector<std::string> names;  ///< Of a Triton kernel's parameters.
  Extent grid;
  Extent global;
  Extent block;
  std::size_t shared_bytes = 0;
  unsigned repeat = 10;
  bool cold = false;
  bool probe = false;
  std::vector<std::string> arguments;
  std::optional<std::string> report;  ///< Of the probe.
};

struct ProbeCommandOptions {
  std::size_t size = 1024;
  unsigned repeat = 4;
  std::optional<std::string> report;
};

struct BenchOptions {
  std::vector<std::string> operations;
  std::vector<Shape> shapes;
  std::optional<DType> dtype;
  bool full = false;
  bool warm = false;
  std::optional<unsigned> rounds;
  std::optional<double> seconds;  ///< 0 lifts the limit.
  std::optional<std::string> csv;
  std::optional<std::string> report;
};

struct CompareOptions {
  std::string old_path;
  std::string new_path;
  double threshold_percent = 5;
  bool force = false;
};

struct TuneCommandOptions {
  std::vector<std::string> operations;
  bool show = false;
  bool reset = false;
};

void devices_command(const CommonOptions& common);
void check_command(const CommonOptions& common);
void apply_command(const CommonOptions& common, const ApplyOptions& options);
void inspect_command(const CommonOptions& common, const KernelFile& file);
void run_command(const CommonOptions& common, const RunOptions& options);
void probe_command(const CommonOptions& common, const ProbeCommandOptions& options);
void bench_command(const CommonOptions& common, const BenchOptions& options);
void compare_command(const CommonOptions& common, const CompareOptions& options);
void tune_command(const CommonOptions& common, const TuneCommandOptions& options);
/// Replaces this process with a program and its arguments.
[[noreturn]] void ze_command(const CommonOptions& common, std::vector<std::string> words);

}  // namespace stoker::cli
