#include "runtime/modules/disk_cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <thread>
#include <vector>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/numbers.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace stoker::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t checksum_length = 32;

std::size_t default_capacity() {
  const std::string_view text = environment("STOKER_CACHE_MIB");
  if (text.empty()) return 512 * mib;
  const auto size = parse_whole<std::uint32_t>(text);
  if (!size) {
    bad_input("STOKER_CACHE_MIB is '{}'; give a whole number of mebibytes", text);
  }
  return *size * mib;
}

// Takes reading from others. If they could write, any entry might be theirs.
bool make_private(int folder) {
  struct stat status{};
  if (fstat(folder, &status) != 0 || status.st_uid != geteuid()) return false;
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) return false;
  if ((status.st_mode & (S_IRWXG | S_IRWXO)) != 0) fchmod(folder, status.st_mode & S_IRWXU);
  return true;
}

}  // namespace

Turn::Turn(fs::path lock_file)
    : path_(std::move(lock_file)),
      descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  // The holder may be stopped, as in a debugger.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

Turn::~Turn() {
  if (descriptor_ < 0) return;
  unlink(path_.c_str());
  flock(descriptor_, LOCK_UN);  // Closing is not enough if a forked child has the descriptor.
  close(descriptor_);
}

fs::path cache_root() {
  if (const fs::path chosen = environment("STOKER_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const fs::path xdg = environment("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "stoker";
  if (const fs::path home = environment("HOME"); !home.empty()) return home / ".cache" / "stoker";
  return {};
}

DiskCache::DiskCache(const fs::path& root, std::size_t capacity) : capacity_(capacity) {
  if (root.empty() || capacity == 0) return;
  const fs::path folder = root / fmt::format("kernels-{}", geteuid());
  std::error_code ignored;
  fs::create_directories(root, ignored);
  mkdir(folder.c_str(), S_IRWXU);
  descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  // Not by its name, under which whoever can write to `root` can put another folder or a link.
  if (descriptor_ >= 0 && make_private(descriptor_))
    folder_ = fmt::format("/proc/self/fd/{}", descriptor_);
}

DiskCache::~DiskCache() {
  if (descriptor_ >= 0) close(descriptor_);
}

DiskCache DiskCache::from_environment() { return {cache_root(), default_capacity()}; }

std::optional<std::string> DiskCache::read(const std::string& key) const {
  if (!is_enabled()) return std::nullopt;
  std::string contents;
  ignoring_errors([&] { contents = read_file(folder_ / key, capacity_); });
  const std::string checksum = contents.substr(0, checksum_length);
  contents.erase(0, checksum_length);
  if (checksum != hash_of({key, contents})) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(folder_ / key, fs::file_time_type::clock::now(), ignored);
  return contents;
}

void DiskCache::write(const std::string& key, std::string_view contents) const {
  if (!is_enabled() || checksum_length + contents.size() > capacity_) return;
  OutputFile file(folder_ / key);
  file.write(hash_of({key, contents}));
  file.write(contents);
  file.commit();
  evict();
}

Turn DiskCache::wait_for_turn(const std::string& key) const {
  return Turn(is_enabled() ? folder_ / (key + ".lock") : fs::path{});
}

// What a killed writer left behind ages out like any entry.
void DiskCache::evict() const {
  struct File {
    fs::file_time_type used;
    std::size_t size;
    fs::path path;
  };
  std::vector<File> files;
  std::size_t total = 0;
  std::error_code gone;  // Another process may be evicting too.
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const std::size_t size = entry.file_size(gone);
    if (gone) continue;
    files.push_back({entry.last_write_time(gone), size, entry.path()});
    total += size;
  }
  std::ranges::sort(files, {}, &File::used);
  for (auto file = files.begin(); total > capacity_; ++file) {
    fs::remove(file->path, gone);
    total -= file->size;
  }
}

}  // namespace stoker::runtime
