// Building the user's kernels.

#include <nanobind/stl/filesystem.h>

#include "exchange.hpp"

STOKER_NAMED_ENUM(ParameterKind, "'pointer', 'local', 'scalar', 'bytes', 'word', 'opaque'");

namespace stoker::python {

namespace {

using Path = std::filesystem::path;
using SourceLike = Like<"Source | str">;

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

}  // namespace stoker::python
