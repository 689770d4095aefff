// Loading Triton's kernels.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include <stoker/triton.hpp>

#include "exchange.hpp"
#include "launching.hpp"

namespace stoker::python {

void bind_triton(nb::module_& module) {
  using triton::Variant;
  nb::class_<Variant>(module, "Variant", "One compilation of a Triton kernel.")
      .def_ro("name", &Variant::name)
      .def_ro("path", &Variant::path)
      .def_ro("target", &Variant::target)
      .def_ro("constants", &Variant::constants)
      .def_ro("threads", &Variant::threads)
      .def_ro("shared_bytes", &Variant::shared_bytes)
      .def_ro("grid", &Variant::grid, "A bundle's rule for the grid, as text.")
      .def_prop_ro("signature", &triton::signature_of)
      .def("__repr__",
           [](const Variant& self) { return signature_of(self) + " " + settings_of(self); });
  nb::class_<triton::Catalog>(module, "Catalog", "What a cache or bundle holds.")
      .def_prop_ro("variants", [](const triton::Catalog& self) { return self.variants; })
      .def_ro("problems", &triton::Catalog::problems);
  nb::class_<triton::Kernel>(module, "Kernel", nb::is_final(),
                             "A Triton kernel with all its variants, for Queue.launch.")
      .def_prop_ro("name", &triton::Kernel::name)
      .def_prop_ro("device", &triton::Kernel::device)
      .def_prop_ro("variants", [](const triton::Kernel& self) { return self.variants(); })
      .def(
          "select",
          [](const triton::Kernel& self, const nb::args& values) {
            const std::vector<Argument> arguments = to_arguments(values, self.device());
            return unlocked([&] { return self.select(arguments); });
          },
          nb::sig("def select(self, *arguments: stoker.typing.ArgumentLike) -> Variant"),
          "Builds and gives the variant that a launch with these arguments would run.");

  module.def(
      "load",
      [](Like<"stoker.Device | str"> given, const std::filesystem::path& path,
         const std::string& name, Constants constants, std::vector<std::string> names) {
        const Device device = device_or_best(given);
        const triton::LoadOptions options{to_text_map(constants, false), std::move(names)};
        return unlocked([&] { return triton::load(device, path, name, options); });
      },
      "device"_a, "path"_a, "name"_a = "", nb::kw_only(), "constants"_a = nb::none(),
      "names"_a = nb::tuple(), "Finds a kernel in a cache or bundle. It needs no Triton.");
  module.def("inspect", &triton::inspect, "path"_a = "", without_gil,
             "Lists a cache or a bundle, by default Triton's own cache. It needs no device.");
  module.def("default_cache", &triton::default_cache, "The folder of Triton's cache.");
  module.def(
      "descriptor",
      [](ArrayLike array, bool nan_padding, bool round_to_tf32) {
        return triton::descriptor(to_shared_array("descriptor", array, {}),
                                  {nan_padding, round_to_tf32});
      },
      "array"_a, nb::kw_only(), "nan_padding"_a = false, "round_to_tf32"_a = false,
      "The argument for a `TensorDescriptor` parameter.");
}

}  // namespace stoker::python
