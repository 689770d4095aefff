#pragma once

// Triton's cache entries, and the bundles that are made of them.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/triton/ir.hpp"
#include "formats/triton/rule.hpp"
#include "stoker/signature.hpp"

namespace stoker::formats {

/// Memory that a kernel takes as a hidden parameter, even where its size is 0.
struct TritonScratch {
  std::size_t size = 0;  ///< For each group.
  std::size_t alignment = 0;
  bool zeroed = false;
};

/// What a bundle knows of a variant, and a cache does not.
struct TritonRules {
  std::vector<TritonRule> grid;
  std::optional<TritonRule> where;
  std::optional<TritonRule> tuned_for;
  /// The same for variants that differ only in what an autotuner chose, or in specialisation.
  std::string family;
};

struct TritonEntry {
  triton::Variant variant;
  std::string symbol;
  /// NVIDIA's compute capability, such as 90; 0 for Intel.
  std::size_t capability = 0;
  /// Each is empty if the entry lacks it.
  std::filesystem::path binary;
  std::filesystem::path ptx;
  std::string build_flags;
  std::size_t warps = 0;
  std::size_t tensor_memory_columns = 0;
  /// The groups of one program; not given where that is one.
  Extent cluster;

  /// One for each descriptor among the parameters.
  std::vector<TritonDescriptor> descriptors;
  /// The hidden parameters, which follow the user's in this order.
  std::vector<TritonScratch> scratch;
  bool takes_local_memory = false;

  /// The same for variants that differ only in specialisation, so that any that fits will do.
  std::string program;
  std::optional<TritonRules> rules;
};

/// The extensions of the files that read_triton_entry may open.
inline constexpr std::array triton_extensions{".json",  ".source", ".ttir", ".ttgir",
                                              ".cubin", ".ptx",    ".spv"};

/// Triton cuts a kernel's name to this length in the names of its files.
inline constexpr std::size_t longest_triton_stem = 150;

/// Reads the entry whose metadata is in `json`, and checks its binary against its IR.
TritonEntry read_triton_entry(const std::filesystem::path& json);

/// Sets the hidden parameters from the binary's signature. Refuses any that it cannot explain.
/// On entry, `scratch` lists what the metadata has fields for.
void explain_signature(TritonEntry& entry, const Signature& signature, const std::string& file);

struct TritonEntries {
  std::vector<TritonEntry> entries;
  std::vector<std::string> problems;

  /// Keeps what `read` returns, or else its error.
  void add(const std::function<TritonEntry()>& read);
};

inline constexpr std::string_view bundle_manifest = "bundle.json";

/// With a `name`, only that kernel's variants.
TritonEntries read_triton_bundle(const std::filesystem::path& manifest, std::string_view name);

/// Searches what triton::inspect takes. With a `name`, only the entries that are named for it.
TritonEntries find_triton_entries(const std::filesystem::path& path, std::string_view name);

}  // namespace stoker::formats
