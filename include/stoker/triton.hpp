#pragma once

#include <filesystem>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stoker/array.hpp"
#include "stoker/triton_variant.hpp"

namespace stoker::triton {

class KernelState;

#pragma GCC visibility push(default)

struct LoadOptions {
  /// Keeps only the variants with these Variant::constants, or with this "target".
  std::map<std::string, std::string> constants{};
  /// For a cache of Triton 3.5 or later: the names of the kernel's parameters, less its constexprs.
  /// A launch then passes them all, and those that Triton folded are checked.
  std::vector<std::string> names{};
};

/// A Triton kernel on one device, with all its variants. Copies share it, and so can threads.
///
/// Queue::launch takes the arguments that Python would, less the constexprs, and picks the variant
/// that they fit. The Launch gives the grid in programs, or no size if the bundle has a grid rule.
/// A variant is built on its first use. References to variants last as long as any copy of this.
class Kernel {
 public:
  const std::string& name() const;
  Device device() const;
  /// Those that were kept and can run on the device.
  const std::vector<Variant>& variants() const;

  /// Builds and returns the variant that a launch would run. Throws, with the reason for each,
  /// unless one fits.
  const Variant& select(std::span<const Argument> arguments) const;
  const Variant& select(std::initializer_list<Argument> arguments) const {
    return select(std::span{arguments});
  }

  /// Queue::launch calls this.
  void launch_on(const Queue& queue, const Launch& launch,
                 std::span<const Argument> arguments) const;

 private:
  friend runtime::Access;
  explicit Kernel(std::shared_ptr<KernelState> state) : state_(std::move(state)) {}

  std::shared_ptr<KernelState> state_;
};

/// Finds a kernel in what inspect() lists. The name may be left out if there is only one. The
/// files are not needed after this returns.
Kernel load(const Device& device, const std::filesystem::path& path, std::string_view name = {},
            const LoadOptions& options = {});

struct DescriptorOptions {
  /// Floats beyond the edges read as NaN instead of zero.
  bool nan_padding = false;
  bool round_to_tf32 = false;
};

/// The argument for a `TensorDescriptor` parameter, whose block shape the kernel knows. The array
/// has one to five axes, the last contiguous. Its start and other strides are multiples of 16
/// bytes. The argument keeps the array's storage alive, and a launch orders it as any buffer.
Argument descriptor(const Array& array, const DescriptorOptions& options = {});

}  // namespace stoker::triton

#pragma GCC visibility pop
