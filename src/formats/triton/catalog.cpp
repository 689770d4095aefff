// Finding entries. The `__grp__` files list absolute paths, which go stale when a cache is moved,
// so only the files' names are used.

#include <algorithm>
#include <set>

#include "formats/triton/entry.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace stoker {
namespace formats {
namespace {

namespace fs = std::filesystem;

// Deep enough for torch.compile's layout, CACHE/triton/DEVICE/ENTRY.
constexpr int deepest_entry = 3;

// The JSON file of the entry that a file shows to be there. Other JSON files are the autotuner's.
std::optional<fs::path> entry_shown_by(fs::path file) {
  const std::string name = file.filename().string();
  const fs::path extension = file.extension();
  if (constexpr std::string_view group = "__grp__"; name.starts_with(group)) {
    file.replace_filename(name.substr(group.size()));
    if (extension != ".json" || name.ends_with(".autotune.json")) return std::nullopt;
    return file;
  }
  file.replace_extension(".json");
  std::error_code absent;
  const bool is_ir = extension == ".source" || extension == ".ttir" || extension == ".ttgir";
  const bool is_code = extension == ".cubin" || extension == ".ptx" || extension == ".spv";
  if (is_ir || (is_code && fs::exists(file, absent))) return file;
  return std::nullopt;
}

// Triton may be writing to the cache meanwhile, so a folder that has gone is no error.
void collect_entries(const fs::path& folder, int depth, std::set<fs::path>& files,
                     std::vector<std::string>& problems) {
  std::error_code error;
  for (fs::directory_iterator next(folder, error), end; !error && next != end;
       next.increment(error)) {
    std::error_code unknown;
    if (!next->is_directory(unknown)) {
      if (const std::optional<fs::path> json = entry_shown_by(next->path())) files.insert(*json);
    } else if (depth < deepest_entry && !next->path().filename().string().starts_with("tmp.pid_")) {
      collect_entries(next->path(), depth + 1, files, problems);
    }
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    problems.push_back(fmt::format("cannot list '{}': {}", folder.string(), error.message()));
  }
}

}  // namespace

TritonEntries find_triton_entries(const fs::path& path, std::string_view name) {
  if (path.empty()) return find_triton_entries(triton::default_cache(), name);
  std::error_code error;
  const bool is_folder = fs::is_directory(fs::status(path, error));
  if (error) bad_input("cannot read '{}': {}", path.string(), error.message());
  const fs::path manifest = is_folder ? path / bundle_manifest : path;
  if (manifest.filename() == bundle_manifest && fs::exists(manifest, error)) {
    return read_triton_bundle(manifest, name);
  }

  TritonEntries found;
  std::set<fs::path> files;
  if (is_folder) {
    collect_entries(path, 0, files, found.problems);
  } else {
    files = {entry_shown_by(path).value_or(fs::path(path).replace_extension(".json"))};
  }
  for (const fs::path& json : files) {
    if (!name.empty() && json.stem() != name.substr(0, longest_triton_stem)) continue;
    found.add([&] { return read_triton_entry(json); });
  }
  return found;
}

}  // namespace formats

namespace triton {

Catalog inspect(const std::filesystem::path& path) {
  formats::TritonEntries found = formats::find_triton_entries(path, {});
  Catalog catalog{.variants = {}, .problems = std::move(found.problems)};
  for (formats::TritonEntry& entry : found.entries)
    catalog.variants.push_back(std::move(entry.variant));
  std::ranges::stable_sort(catalog.variants, {}, &Variant::name);
  return catalog;
}

std::filesystem::path default_cache() {
  const auto folder = [](const char* variable) {
    return std::filesystem::path(trim(environment(variable)));
  };
  if (auto chosen = folder("TRITON_CACHE_DIR"); !chosen.empty()) return chosen;
  const std::filesystem::path home = folder("TRITON_HOME");
  return (home.empty() ? folder("HOME") : home) / ".triton" / "cache";
}

bool is_triton_path(const std::filesystem::path& path) {
  std::error_code absent;
  const std::filesystem::path extension = path.extension();
  return std::filesystem::is_directory(path, absent) || extension == ".json" ||
         extension == ".source" || extension == ".ttir" || extension == ".ttgir";
}

}  // namespace triton
}  // namespace stoker
