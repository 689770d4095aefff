#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace stoker::runtime {

/// By STOKER_CACHE_DIR, XDG_CACHE_HOME or HOME. Empty if none is set.
std::filesystem::path cache_root();

/// A process's turn to make an entry. Where it cannot be had, or not in a minute, the process goes
/// on without it.
class Turn {
 public:
  /// Waits for whoever has the turn. An empty path takes none.
  explicit Turn(std::filesystem::path lock_file);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

 private:
  std::filesystem::path path_;
  int descriptor_;
};

/// Checksummed files, shared between processes. Reading takes no lock: an entry appears by rename,
/// and whoever loses a race wrote the same thing.
class DiskCache {
 public:
  /// Keeps its files in a folder of its own under `root`. The cache holds code that will be run, so
  /// it is disabled unless that folder is this user's alone. A `capacity` of 0 disables it too.
  DiskCache(const std::filesystem::path& root, std::size_t capacity);
  DiskCache(const DiskCache&) = delete;
  DiskCache& operator=(const DiskCache&) = delete;
  ~DiskCache();

  /// By cache_root() and STOKER_CACHE_MIB.
  static DiskCache from_environment();

  bool is_enabled() const { return !folder_.empty(); }

  /// Nothing if the entry is missing or damaged.
  std::optional<std::string> read(const std::string& key) const;
  /// Also removes the entries used longest ago, down to the capacity.
  void write(const std::string& key, std::string_view contents) const;
  Turn wait_for_turn(const std::string& key) const;

 private:
  void evict() const;

  int descriptor_ = -1;
  std::filesystem::path folder_;
  std::size_t capacity_;
};

}  // namespace stoker::runtime
