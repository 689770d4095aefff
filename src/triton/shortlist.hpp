#pragma once

// The variants of one kernel that suit a device, and the choice among them. Nothing here calls a
// driver.

#include <string>
#include <vector>

#include "stoker/triton.hpp"
#include "triton/fit.hpp"

namespace stoker::triton {

/// What decides whether a variant can run on a device.
struct Target {
  std::string id;
  DeviceProperties properties;
  bool takes_spirv = false;
};

struct Shortlist {
  std::string name;
  /// The most specialised first. Each one's `binary` is the file to build, which may be PTX.
  std::vector<Entry> entries;
  /// A line for each variant that is broken or was left out, with the reason.
  std::vector<std::string> left_out;
  /// For each entry, those of another program that take as many arguments.
  std::vector<std::vector<std::size_t>> rivals{};
  /// Whether the entries differ only in specialisation.
  bool is_one_program = false;
  /// In a cache with no names given, the most parameters of any variant, on whichever device. One
  /// with fewer has folded the rest.
  std::size_t least_arguments = 0;
};

/// Throws if no variant is left.
Shortlist make_shortlist(const Target& target, const std::filesystem::path& path,
                         std::string_view name, const LoadOptions& options);

/// The flags to build an entry with. Triton's are for Intel's GPU compiler, and others reject them.
BuildOptions build_options(const Entry& entry, const DeviceProperties& device);

/// Each on a line of its own, up to a number that can still be read.
std::string as_lines(const std::vector<std::string>& lines);

/// One variant and what is to be said of it, for a list in a message.
std::string line_about(const Variant& variant, std::string_view remark);

struct Choice {
  std::size_t index = 0;
  /// It was the autotuner's choice among several, whose grids may differ.
  bool tuned = false;
  /// The entry takes the arguments without_folded().
  bool drops_folded = false;
};

/// Throws, with the reason for each variant, unless the arguments determine one.
Choice choose(const Shortlist& list, Arguments arguments);

/// The arguments that Triton leaves in a kernel's parameters: all but None and the integer 1.
std::vector<Argument> without_folded(Arguments arguments);

}  // namespace stoker::triton
