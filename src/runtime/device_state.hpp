#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "backends/backend.hpp"
#include "runtime/faults/faults.hpp"
#include "runtime/memory/adopted_memory.hpp"
#include "runtime/memory/memory_pool.hpp"
#include "stoker/queue.hpp"
#include "support/weak_set.hpp"

namespace stoker::runtime {

/// The state behind a Device. It is never destroyed.
class DeviceState {
 public:
  DeviceState(std::string id, std::string_view backend_name, backend::Device& backend)
      : id_(std::move(id)),
        backend_name_(backend_name),
        backend_(backend),
        properties_(backend.properties()) {}

  const std::string& id() const { return id_; }
  std::string_view backend_name() const { return backend_name_; }
  const DeviceProperties& properties() const { return properties_; }
  /// Throws in a forked child.
  backend::Device& backend() const;
  bool is_peer(DeviceState& other) { return &other == this || backend().is_peer(other.backend_); }

  MemoryPool& pool(MemoryKind kind) { return pools_.at(static_cast<std::size_t>(kind)); }
  void trim_pools();
  AdoptedMemory& adopted() { return adopted_; }
  /// MemoryPool::find in every pool.
  Buffer find_pooled(std::uintptr_t key);
  /// From `address` to the end of the live allocation that holds it, or a null handle.
  Buffer find_buffer(const void* address);

  Queue make_queue(std::unique_ptr<backend::Queue> queue, const QueueOptions& options);
  Queue default_queue();
  void set_default_queue(const Queue& queue);
  /// CUDA's legacy default stream.
  Queue default_stream();
  /// Every queue that has a handle or unfinished work.
  std::vector<std::shared_ptr<Timeline>> timelines() { return timelines_.live(); }

  FaultWatch& faults() { return faults_; }

  void track(const std::shared_ptr<ModuleState>& module) { modules_.add(module); }
  /// Gives back the default queue, the cached memory and every module. Nothing may be used after.
  void release_everything();

  /// Set when the device is found.
  std::vector<Device> sub_devices;

 private:
  const std::string id_;
  const std::string_view backend_name_;
  backend::Device& backend_;
  const DeviceProperties& properties_;
  std::array<MemoryPool, 3> pools_{MemoryPool(*this), MemoryPool(*this), MemoryPool(*this)};
  AdoptedMemory adopted_{*this};

  std::mutex default_queue_mutex_;
  std::optional<Queue> default_queue_;
  std::mutex default_stream_mutex_;
  std::optional<Queue> default_stream_;
  WeakSet<Timeline> timelines_;
  WeakSet<ModuleState> modules_;
  FaultWatch faults_;
};

/// The devices found or adopted so far. It starts no driver.
std::vector<DeviceState*> known_devices();

}  // namespace stoker::runtime
