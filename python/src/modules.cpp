// Building the user's kernels, and loading Triton's.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include <stoker/triton.hpp>

#include "exchange.hpp"
#include "launching.hpp"

STOKER_NAMED_ENUM(ParameterKind, "'pointer', 'local', 'scalar', 'bytes', 'word', 'opaque'");

namespace stoker::python {

namespace {

using Path = std::filesystem::path;
using TextMap = std::map<std::string, std::string>;
using Constants = Like<"collections.abc.Mapping[str, object]">;
using SourceLike = Like<"Source | str">;

/// C has no `True`, whereas Triton's constants are as Python prints them.
TextMap to_text_map(nb::handle mapping, bool bools_as_numbers) {
  TextMap map;
  if (mapping.is_none()) return map;
  for (const nb::handle key : mapping) {
    nb::object value = mapping[key];
    if (bools_as_numbers && PyBool_Check(value.ptr())) value = nb::cast(value.is(Py_True) ? 1 : 0);
    map[to_text(key)] = to_text(value);
  }
  return map;
}

Source to_source(nb::handle value) {
  if (const auto* source = instance<Source>(value)) return *source;
  if (!nb::isinstance<nb::str>(value))
    refuse_type("source", "a Source, or OpenCL C as text", value);
  return {.code = to_text(value)};
}

/// Defines a function whose last parameter in C++ is BuildOptions.
template <class... Leading, class Function, class... Named>
void def_with_build_options(nb::module_& module, const char* name, const char* doc,
                            Function function, const Named&... names) {
  module.def(
      name,
      [function](Leading... leading, std::vector<std::string> flags, Constants macros,
                 std::vector<Path> include_dirs, Constants headers) {
        return function(leading...,
                        BuildOptions{std::move(flags), to_text_map(macros, true),
                                     std::move(include_dirs), to_text_map(headers, true)});
      },
      names..., nb::kw_only(), "flags"_a = nb::tuple(), "macros"_a = nb::none(),
      "include_dirs"_a = nb::tuple(), "headers"_a = nb::none(), doc);
}

void bind_signatures(nb::module_& module) {
  nb::class_<Parameter>(module, "Parameter", "One parameter of a kernel.")
      .def_ro("name", &Parameter::name)
      .def_ro("type", &Parameter::type)
      .def_ro("kind", &Parameter::kind)
      .def_ro("dtype", &Parameter::dtype)
      .def_ro("size", &Parameter::size)
      .def_ro("read_only", &Parameter::read_only);
  nb::class_<Signature>(module, "Signature", "A kernel's name and parameters.")
      .def_ro("name", &Signature::name)
      .def_ro("symbol", &Signature::symbol)
      .def_prop_ro("parameters", [](const Signature& self) { return self.parameters; })
      .def_prop_ro("required_block",
                   [](const Signature& self) { return extent_object(self.required_block); })
      .def("__repr__", [](const Signature& self) { return to_string(self); });
  nb::class_<KernelProperties>(module, "KernelProperties", "What a kernel needs of its device.")
      .def_ro("simd_width", &KernelProperties::simd_width)
      .def_ro("registers", &KernelProperties::registers)
      .def_ro("local_memory", &KernelProperties::local_memory)
      .def_ro("private_memory", &KernelProperties::private_memory)
      .def_ro("max_group_size", &KernelProperties::max_group_size)
      .def_ro("suggested_group_size", &KernelProperties::suggested_group_size);
}

void bind_sources(nb::module_& module) {
  nb::class_<Source>(module, "Source", nb::is_final(), "Kernel code: text, or a binary's bytes.")
      .def(
          "__init__",
          [](Source* self, Language language, Like<"str | bytes"> code, const Path& path) {
            const bool is_text = nb::isinstance<nb::str>(code);
            const HostBytes bytes(is_text ? code.attr("encode")() : nb::borrow(code), PyBUF_SIMPLE);
            const auto* const first = reinterpret_cast<const char*>(bytes.span().data());
            new (self) Source{language, {first, bytes.span().size()}, path};
          },
          "language"_a, "code"_a, "path"_a = "source")
      .def_ro("language", &Source::language)
      .def_ro("path", &Source::path);
  module.def("read_source", &read_source, "path"_a, without_gil, "Reads a kernel file.");
  def_with_build_options<SourceLike>(
      module, "inspect", "Lists the kernels in a source, with no device and no compiler.",
      [](nb::handle given, const BuildOptions& options) {
        return unlocked([&, source = to_source(given)] { return inspect(source, options); });
      },
      "source"_a);
}

}  // namespace

void bind_modules(nb::module_& module) {
  bind_signatures(module);
  bind_sources(module);
  nb::class_<Kernel>(module, "Kernel", nb::is_final(), "A kernel on one device, for Queue.launch.")
      .def_prop_ro("signature", &Kernel::signature)
      .def_prop_ro("properties", &Kernel::properties)
      .def_prop_ro("device", &Kernel::device);
  nb::class_<Module>(module, "Module", "Compiled code on one device.")
      .def_prop_ro("signatures", [](const Module& self) { return self.signatures(); })
      .def_prop_ro("build_log", &Module::build_log, "The compiler's warnings.")
      .def(
          "kernel",
          [](const Module& self, const std::optional<std::string>& name) {
            return name ? self.kernel(*name) : self.kernel();
          },
          "name"_a = nb::none(), without_gil, "A kernel by name, or the only one.");
  def_with_build_options<DeviceLike, SourceLike>(
      module, "build_module", "Compiles a Source, or OpenCL C text, or takes it from the cache.",
      [](nb::handle given, nb::handle code, const BuildOptions& options) {
        const Device device = device_or_best(given);
        return unlocked(
            [&, source = to_source(code)] { return build_module(device, source, options); });
      },
      "device"_a, "source"_a);
  def_with_build_options<DeviceLike, const Path&>(
      module, "load_module", "build_module for a file.",
      [](nb::handle given, const Path& path, const BuildOptions& options) {
        const Device device = device_or_best(given);
        return unlocked([&] { return load_module(device, path, options); });
      },
      "device"_a, "path"_a);
  nb::class_<CacheStatistics>(module, "CacheStatistics",
                              "How this process's modules were obtained.")
      .def_ro("memory_hits", &CacheStatistics::memory_hits)
      .def_ro("disk_hits", &CacheStatistics::disk_hits)
      .def_ro("builds", &CacheStatistics::builds);
  module.def("cache_statistics", &cache_statistics, "The kernel cache's counts so far.");
}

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
      [](Like<"stoker.Device | str"> given, const Path& path, const std::string& name,
         Constants constants, std::vector<std::string> names) {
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
