#include "formats/triton/entry.hpp"

#include <algorithm>
#include <bit>

#include "formats/cuda/binaries.hpp"
#include "formats/json_value.hpp"
#include "formats/source_text.hpp"
#include "formats/spirv/spirv.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace stoker::formats {
namespace {

namespace fs = std::filesystem;

// The first that exists of the entry's files with these extensions, or else an empty path.
fs::path sibling(fs::path path, std::initializer_list<const char*> extensions) {
  std::error_code absent;
  for (const char* extension : extensions) {
    if (fs::is_regular_file(path.replace_extension(extension), absent)) return path;
  }
  return {};
}

[[noreturn]] void refuse_incomplete(const fs::path& json, std::string_view missing) {
  bad_input(
      "cannot read '{}': the entry has no {}, so it is half-written or was pruned; compile the "
      "kernel again, with TRITON_STORE_BINARY_ONLY unset",
      json.string(), missing);
}

void read_target(TritonEntry& entry, const JsonValue& metadata) {
  const JsonValue target = metadata.at("target");
  const std::string backend = target.at("backend").text();
  entry.warps = metadata.at("num_warps").size(1);
  if (backend == "cuda") {
    entry.capability = target.at("arch").size(1);
    entry.variant.target = fmt::format("sm_{}", entry.capability);
    entry.variant.threads = entry.warps * 32;
    entry.variant.cooperative = metadata.flag_or_false("launch_cooperative_grid");
    entry.variant.dependent = metadata.flag_or_false("launch_pdl");
    entry.tensor_memory_columns = metadata.size_or_zero("tmem_size");
  } else if (backend == "xpu") {
    const std::string name = target.at("arch").text_or_empty("name");
    entry.variant.target = name.empty() ? "xpu" : name;
    // It is chosen for each kernel, so the target's `warp_size` is no substitute.
    entry.variant.threads = entry.warps * metadata.at("threads_per_warp").size(1);
    entry.build_flags = metadata.text_or_empty("build_flags");
  } else {
    target.at("backend").refuse(
        fmt::format("is '{}', but Stoker launches only cuda and xpu", backend));
  }
}

// Up to 3.5 a cluster may span any axes; later it lies along x.
Extent read_cluster(const JsonValue& metadata) {
  const std::size_t groups = metadata.at("num_ctas").size(1);
  if (groups == 1) return {};
  const std::optional<JsonValue> axes = metadata.find("cluster_dims");
  if (!axes) return {groups};
  const std::vector<JsonValue> sizes = axes->items();
  if (sizes.size() != 3) axes->refuse("must have three sizes");
  const Extent cluster{sizes[0].size(1), sizes[1].size(1), sizes[2].size(1)};
  if (cluster.volume() != groups) axes->refuse("must multiply to num_ctas");
  return cluster;
}

std::vector<TritonScratch> read_scratch(const JsonValue& metadata) {
  std::vector<TritonScratch> scratch;
  for (const std::string kind : {"global", "profile"}) {
    if (!metadata.has(kind + "_scratch_size")) break;
    const std::size_t alignment = metadata.size_or_zero(kind + "_scratch_align");
    if (std::popcount(alignment) > 1)
      metadata.at(kind + "_scratch_align").refuse("must be a power of two");
    scratch.push_back(
        {metadata.size_or_zero(kind + "_scratch_size"), alignment, kind == "profile"});
  }
  return scratch;
}

TensorLayout read_tensor_map(const JsonValue& json, std::size_t rank) {
  for (const char* feature : {"fp4_padded", "is_im2col"}) {
    if (json.flag_or_false(feature)) json.at(feature).refuse("is set, which Stoker cannot encode");
  }
  // Numbered as in PTX's tensormap.replace, not as in the driver.
  constexpr std::array types{DType::uint8,   DType::uint16,  DType::uint32,  DType::int32,
                             DType::uint64,  DType::int64,   DType::float16, DType::float32,
                             DType::float32, DType::float64, DType::bfloat16};
  TensorLayout layout{.dtype = types.at(static_cast<std::size_t>(
                          json.at("elem_type").integer(0, types.size() - 1)))};
  if (json.at("elem_size").size() != size_of(layout.dtype))
    json.refuse("has an elem_size that is not its elem_type's");
  if (const std::int64_t swizzle = json.at("swizzle").integer(0, 3); swizzle != 0) {
    layout.swizzle_bytes = std::size_t{16} << swizzle;
  }
  for (const JsonValue& size : json.at("block_size").items()) {
    layout.box.insert(layout.box.begin(), static_cast<std::uint32_t>(size.size(1)));
  }
  if (layout.box.size() != rank)
    json.refuse(fmt::format("must have a block of {} axes, as in the IR", rank));
  return layout;
}

void read_tensor_maps(TritonEntry& entry, const JsonValue& metadata) {
  const std::optional<JsonValue> list = metadata.find("tensordesc_meta");
  const std::vector<JsonValue> maps = list ? list->items() : std::vector<JsonValue>{};
  if (maps.empty()) return;
  if (maps.size() != entry.descriptors.size()) {
    list->refuse(fmt::format("has {} descriptors, but the IR has {}", maps.size(),
                             entry.descriptors.size()));
  }
  for (std::size_t index = 0; index < maps.size(); ++index) {
    entry.descriptors[index].map = read_tensor_map(maps[index], entry.descriptors[index].rank);
  }
}

void read_binary(TritonEntry& entry, const fs::path& json) {
  const bool is_intel = entry.capability == 0;
  entry.binary = sibling(json, {is_intel ? ".spv" : ".cubin"});
  if (!is_intel) entry.ptx = sibling(json, {".ptx"});
  const std::string file = (entry.binary.empty() ? entry.ptx : entry.binary).string();
  if (file.empty()) refuse_incomplete(json, is_intel ? ".spv file" : ".cubin or .ptx file");
  const std::string code = read_file(file, max_binary_size);
  if (is_intel && code.starts_with("\177ELF")) {
    bad_input(
        "cannot read '{}': it is native code, not SPIR-V; compile without generate_native_code",
        file);
  }
  const std::vector<Signature> kernels = is_intel ? read_spirv(code, file).kernels
                                         : entry.binary.empty()
                                             ? read_ptx(plain_text(code, file), file)
                                             : read_cubin(code, file);
  const auto found = std::ranges::find(kernels, entry.symbol, &Signature::symbol);
  if (found == kernels.end()) {
    bad_input("cannot read '{}': its JSON names the kernel '{}', but it has {}", file, entry.symbol,
              kernels.empty() ? "none" : join(kernels, ", ", &Signature::symbol));
  }
  explain_signature(entry, *found, file);
}

// The options that can change a result or the speed, and are not in the IR.
std::string options_of(const JsonValue& metadata) {
  constexpr std::array keys{"num_warps",
                            "num_stages",
                            "num_ctas",
                            "threads_per_warp",
                            "maxnreg",
                            "enable_fp_fusion",
                            "enable_reflect_ftz",
                            "launch_cooperative_grid",
                            "launch_pdl",
                            "build_flags",
                            "instrumentation_mode"};
  return join(keys, ",",
              [&](const char* key) { return metadata.has(key) ? metadata.at(key).dump() : ""; });
}

}  // namespace

TritonEntry read_triton_entry(const fs::path& json) {
  if (sibling(json, {".json"}).empty()) refuse_incomplete(json, ".json file");
  const JsonValue metadata = JsonValue::read(json);
  TritonEntry entry;
  triton::Variant& variant = entry.variant;
  entry.symbol = metadata.at("name").text();
  variant.name = json.stem().string();
  if (variant.name.size() == longest_triton_stem) variant.name = entry.symbol;
  variant.path = json;
  variant.triton_version = metadata.text_or_empty("triton_version");
  variant.shared_bytes = metadata.at("shared").size();
  read_target(entry, metadata);
  for (const char* option : {"num_warps", "num_stages", "num_ctas"}) {
    if (metadata.find(option))
      variant.constants[option] = std::to_string(metadata.at(option).size());
  }
  entry.scratch = read_scratch(metadata);

  // `.source` has descriptors whole, where `.ttir` may have them in pieces.
  const fs::path ir_file = sibling(json, {".source", ".ttir", ".ttgir"});
  if (ir_file.empty()) refuse_incomplete(json, "IR (.source or .ttir) to give its signature");
  const std::string ir_name = ir_file.string();
  TritonIr ir = read_triton_ir(plain_text(read_file(ir_file, max_binary_size), ir_name), ir_name);
  variant.parameters = std::move(ir.parameters);
  variant.ranges = std::move(ir.ranges);
  entry.descriptors = std::move(ir.descriptors);
  entry.program = hash_of({ir.fingerprint, variant.target, options_of(metadata)});
  if (entry.capability != 0) {
    entry.cluster = read_cluster(metadata);
    read_tensor_maps(entry, metadata);
  }
  read_binary(entry, json);
  for (const TritonScratch& scratch : entry.scratch) variant.scratch_bytes += scratch.size;
  return entry;
}

void TritonEntries::add(const std::function<TritonEntry()>& read) {
  try {
    entries.push_back(read());
  } catch (const Error& error) {
    problems.emplace_back(error.what());
  }
}

}  // namespace stoker::formats
