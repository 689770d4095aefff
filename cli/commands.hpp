#pragma once

// The commands, each in the file of its name. They print their results, and throw on failure.

#include <map>
#include <string>
#include <vector>

#include "stoker/extent.hpp"
#include "stoker/source.hpp"

namespace stoker::cli {

struct CommonOptions {
  std::string device;  ///< Empty for the best.
  bool json = false;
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
  std::vector<std::string> arguments;
};

void devices_command(const CommonOptions& common);
void check_command(const CommonOptions& common);
void apply_command(const CommonOptions& common, const ApplyOptions& options);
void inspect_command(const CommonOptions& common, const KernelFile& file);
void run_command(const CommonOptions& common, const RunOptions& options);
/// Replaces this process with a program and its arguments.
[[noreturn]] void ze_command(std::vector<std::string> words);

}  // namespace stoker::cli
