#include "json.hpp"

namespace stoker::cli {
namespace {

std::optional<Module> build_if_possible(const CommonOptions& common, const Source& source,
                                        const BuildOptions& options) {
  if (common.device.empty() && devices().empty()) return std::nullopt;
  const Device device = chosen_device(common);
  if (!device.accepts(source.language)) return std::nullopt;
  try {
    return build_and_warn(device, source, options);
  } catch (const Error& error) {
    // With no compiler, or a cubin for another GPU, the file itself may still be sound.
    if (error.code() != ErrorCode::unsupported && source.language != Language::cubin) throw;
    fmt::print(stderr, "stoker: reading the file without {}: {}\n", device.id(), error.what());
    return std::nullopt;
  }
}

std::vector<InspectedKernel> inspect_file(const CommonOptions& common, const KernelFile& file) {
  const Source source = read_source(file.path);
  std::vector<InspectedKernel> kernels;
  if (const std::optional<Module> module = build_if_possible(common, source, file.build)) {
    for (const Signature& signature : module->signatures()) {
      const Kernel kernel = module->kernel(signature.symbol);
      kernels.push_back({signature, kernel.device().id(), kernel.properties()});
    }
  } else {
    for (const Signature& signature : inspect(source, file.build)) kernels.push_back({signature});
  }
  if (kernels.empty()) refuse("'{}' has no kernels in {}", file.path, name_of(source.language));
  return kernels;
}

void print_kernel(const InspectedKernel& kernel) {
  fmt::print("{}\n", to_string(kernel.signature));
  if (kernel.signature.required_block) {
    fmt::print("  required group: {}\n", to_string(kernel.signature.required_block));
  }
  if (!kernel.properties) return;
  const KernelProperties& built = *kernel.properties;
  const auto known = [](std::size_t value) {
    return value == 0 ? "unknown" : std::to_string(value);
  };
  fmt::print(
      "  on {}: SIMD width {}, registers {}, local memory {}, suggested group {} (at most {})\n",
      kernel.device, known(built.simd_width), known(built.registers),
      format_bytes(built.local_memory), known(built.suggested_group_size),
      known(built.max_group_size));
}

void print_variant(const triton::Variant& variant) {
  fmt::print("{}\n  {}\n", signature_of(variant), settings_of(variant));
  fmt::print("  for {}: {} threads, shared memory {}, scratch {}\n", variant.target,
             variant.threads, format_bytes(variant.shared_bytes),
             format_bytes(variant.scratch_bytes));
  if (!variant.grid.empty()) fmt::print("  grid: {}\n", variant.grid);
  if (!variant.where.empty()) fmt::print("  where: {}\n", variant.where);
  if (!variant.tuned_for.empty()) {
    fmt::print("  tuned for: {}{}\n", variant.tuned_for,
               variant.fallback ? "; also the fallback" : "");
  }
  fmt::print("  in {}\n", variant.path.parent_path().string());
}

void inspect_triton(const CommonOptions& common, const std::string& path) {
  const triton::Catalog catalog = triton::inspect(path);
  for (const std::string& problem : catalog.problems) fmt::print(stderr, "stoker: {}\n", problem);
  if (catalog.variants.empty()) refuse("'{}' has no usable Triton kernel", path);
  if (common.json) return print_json(catalog.variants);
  for (const triton::Variant& variant : catalog.variants) print_variant(variant);
}

}  // namespace

void inspect_command(const CommonOptions& common, const KernelFile& file) {
  if (triton::is_triton_path(file.path)) return inspect_triton(common, file.path);
  const std::vector<InspectedKernel> kernels = inspect_file(common, file);
  if (common.json) return print_json(kernels);
  for (const InspectedKernel& kernel : kernels) print_kernel(kernel);
}

}  // namespace stoker::cli
