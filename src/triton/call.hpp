#pragma once

#include "backends/command.hpp"
#include "runtime/launches/launch.hpp"
#include "stoker/queue.hpp"
#include "triton/fit.hpp"

namespace stoker::triton {

/// An entry that is built for a device. The entry must outlive it.
class BuiltEntry {
 public:
  BuiltEntry(const Device& device, const Entry& entry, const Source& code);

  /// Fills in a launch of `grid` programs on arguments that fit the entry, with all that Triton
  /// hides. The caller holds the scratch memory that it returns until the command is submitted.
  std::vector<Buffer> bind(runtime::LaunchCommand& command, const Queue& queue,
                           const Launch& launch, const Extent& grid, Arguments arguments) const;

 private:
  backend::LaunchKernel geometry_of_one_program(bool cooperative) const;

  const Entry& entry_;
  stoker::Kernel kernel_;
  backend::LaunchKernel geometry_;
};

}  // namespace stoker::triton
