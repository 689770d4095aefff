#pragma once

#include "binding.hpp"

namespace stoker::python {

using ArgumentLike = Like<"stoker.typing.ArgumentLike">;

/// A Python number gets the type of `parameter`, or with none, keeps its full width. Memory is
/// never copied, since the kernel may write to it.
Argument to_argument(nb::handle value, const std::optional<Device>& device,
                     const Parameter* parameter = nullptr);

/// `signature` may be null, or have too few parameters, which the launch then reports.
std::vector<Argument> to_arguments(const nb::args& values, const Device& device,
                                   const Signature* signature = nullptr);

}  // namespace stoker::python
