#pragma once

#include "backends/command.hpp"
#include "stoker/queue.hpp"
#include "triton/fit.hpp"

namespace stoker::triton {

/// An entry that is built for a device. The entry must outlive it.
class BuiltEntry {
 public:
  BuiltEntry(const Device& device, const Entry& entry, const Source& code);

  /// Launches `grid` programs on arguments that fit the entry, adding all that Triton hides.
  void launch(const Queue& queue, const Launch& launch, const Extent& grid,
              Arguments arguments) const;

 private:
  backend::LaunchKernel geometry_of_one_program(bool cooperative) const;

  const Entry& entry_;
  stoker::Kernel kernel_;
  backend::LaunchKernel geometry_;
};

}  // namespace stoker::triton
