#include "runtime/modules/module_cache.hpp"

#include <algorithm>
#include <future>
#include <map>

#include "runtime/device_state.hpp"
#include "runtime/modules/cache_entry.hpp"
#include "runtime/modules/disk_cache.hpp"
#include "runtime/trace/trace.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/process.hpp"

namespace stoker {
namespace runtime {
namespace {

using ModulePointer = std::shared_ptr<ModuleState>;

std::atomic<std::size_t> memory_hits{0};
std::atomic<std::size_t> disk_hits{0};
std::atomic<std::size_t> builds{0};

class RecentModules {
 public:
  using Key = std::pair<const DeviceState*, std::string>;

  template <class Make>
  ModulePointer get(const Key& key, Make make) {
    std::promise<ModulePointer> promise;
    std::shared_future<ModulePointer> evicted;  // Released after the lock.
    std::unique_lock lock(mutex_);
    const auto [entry, is_new] = entries_.try_emplace(key, Entry{promise.get_future().share()});
    entry->second.last_use = ++uses_;
    const std::shared_future<ModulePointer> module = entry->second.module;
    if (entries_.size() > capacity) {
      const auto oldest = std::ranges::min_element(
          entries_, {}, [](const auto& other) { return other.second.last_use; });
      evicted = std::move(entries_.extract(oldest).mapped().module);
    }
    lock.unlock();
    if (!is_new) {
      ++memory_hits;
      return module.get();
    }
    try {
      promise.set_value(make());
    } catch (...) {
      promise.set_exception(std::current_exception());
      lock.lock();
      entries_.erase(key);
    }
    return module.get();
  }

  void clear() {
    decltype(entries_) dropped;  // Released after the lock.
    const std::lock_guard lock(mutex_);
    dropped.swap(entries_);
  }

 private:
  static constexpr std::size_t capacity = 512;

  struct Entry {
    std::shared_future<ModulePointer> module;
    std::uint64_t last_use = 0;
  };

  std::mutex mutex_;
  std::map<Key, Entry> entries_;
  std::uint64_t uses_ = 0;
};

std::unique_ptr<backend::Module> build_now(backend::Device& device,
                                           const formats::TranslationUnit& unit) {
  const HostSpan span("compile", "compile", unit.name);
  ++builds;
  return device.build(unit);
}

// The disk cache only saves time, so no failure of it is the caller's concern.
std::unique_ptr<backend::Module> load_or_build(backend::Device& device,
                                               const formats::TranslationUnit& unit) {
  const HostSpan span("compile", "load", unit.name);
  const std::string key =
      hash_of({cache_entry_format, device.compiler_identity(unit.language), unit.fingerprint});
  const DiskCache disk = DiskCache::from_environment();
  std::unique_ptr<backend::Module> module;
  const auto load = [&] {
    if (const std::optional<std::string> stored = disk.read(key)) {
      CacheEntry entry = decode_cache_entry(*stored);
      module = device.load(entry.binary, std::move(entry.info));
      ++disk_hits;
    }
  };
  ignoring_errors(load);
  if (module) return module;
  // The ranks of a job all want one kernel at once, and one build serves them. PoCL also crashes if
  // it is asked for a binary while another process works on that program.
  const Turn turn = disk.wait_for_turn(key);
  ignoring_errors(load);
  if (module) return module;
  module = build_now(device, unit);
  ignoring_errors([&] {
    if (!disk.is_enabled()) return;
    const CacheEntry entry{module->binary(), module->info()};
    if (!entry.binary.empty()) disk.write(key, encode_cache_entry(entry));
  });
  return module;
}

}  // namespace

ModulePointer cached_module(DeviceState& device, const formats::TranslationUnit& unit) {
  const auto share = [&](std::unique_ptr<backend::Module> module) {
    auto shared = share_until_idle(std::make_unique<ModuleState>(device, unit, std::move(module)));
    device.track(shared);
    return shared;
  };
  if (unit.fingerprint.empty()) return share(build_now(device.backend(), unit));
  return immortal<RecentModules>().get({&device, unit.fingerprint + unit.name}, [&] {
    return share(load_or_build(device.backend(), unit));
  });
}

void forget_modules() { immortal<RecentModules>().clear(); }

}  // namespace runtime

CacheStatistics cache_statistics() {
  return {runtime::memory_hits, runtime::disk_hits, runtime::builds};
}

}  // namespace stoker
