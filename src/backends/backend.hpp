#pragma once

// What a back end implements. Pooling, staging, caching, argument checks, host events and the order
// of work between queues are written once above it, in the runtime.
//
// Every object may be used from any thread, except that the runtime makes one call at a time to a
// Queue. The runtime destroys an object only when no work uses it, except that it may drop an
// Event at any time.

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backends/command.hpp"
#include "formats/source/translation_unit.hpp"
#include "stoker/properties.hpp"
#include "stoker/signature.hpp"
#include "stoker/tensor_map.hpp"
#include "stoker/timestamps.hpp"

namespace stoker::backend {

class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;
};

class Memory : public Object {
 public:
  /// Where memory with no address lies: `offset` bytes into its own handle, or into the one that it
  /// is a part of.
  struct Position {
    void* handle;
    std::size_t offset;
  };

  const NativeMemory& native() const { return native_; }
  MemoryKind kind() const { return kind_; }
  const Position& position() const { return position_; }
  /// Null where the memory has no address.
  void* address(std::size_t offset) const {
    return native_.address == nullptr ? nullptr : static_cast<std::byte*>(native_.address) + offset;
  }

  /// The host's pointer to idle host or shared memory, valid until a command names this object.
  virtual void* map() { return native_.address; }
  virtual void advise(std::size_t /*offset*/, std::size_t /*size*/, Advice /*advice*/) {}

 protected:
  Memory(NativeMemory native, MemoryKind kind) : Memory(native, kind, {native.handle, 0}) {}
  Memory(NativeMemory native, MemoryKind kind, Position position)
      : native_(native), kind_(kind), position_(position) {}

 private:
  NativeMemory native_;
  MemoryKind kind_;
  Position position_;
};

/// Where a memory or pointer operand starts; null for memory with no address.
inline void* pointer_of(const Operand& operand) {
  return operand.memory == nullptr ? operand.pointer : operand.memory->address(operand.offset);
}

class Event : public Object {
 public:
  /// Both throw if the work before the event failed, or `out_of_memory` if they cannot tell.
  virtual bool done() = 0;
  virtual void wait() = 0;
  /// wait() that gives up, and returns false. The default spins, as GPU drivers do.
  virtual bool wait_at_most(std::chrono::nanoseconds timeout);
  /// Of a timed event that is done.
  virtual std::chrono::nanoseconds timestamp() = 0;
};

/// Runs commands in order, and starts them without being asked again.
class Queue : public Object {
 public:
  virtual void run(const Command& command) = 0;
  /// The event is from this device or a peer.
  virtual void wait_for(const std::shared_ptr<Event>& event) = 0;
  virtual std::shared_ptr<Event> record(bool timed) = 0;
  /// Waits for all work so far when record() cannot. It throws only if that work failed.
  virtual void finish() = 0;
  virtual void* native() const = 0;
};

/// Commands prepared for replay. It refers to their memory and kernels but does not own them.
class Graph : public Object {
 public:
  virtual void run(Queue& queue) = 0;
  /// Changes one command for later runs only. Returns false if the graph must be built again.
  virtual bool update(std::size_t index, const Command& command) = 0;
  /// The most commands that one run leaves in a driver's queue.
  virtual std::size_t queued_commands() const { return 1; }
};

class Kernel : public Object {
 public:
  virtual KernelProperties properties() const = 0;
};

/// What a build tells about a module, which the cache keeps beside its binary.
struct ModuleInfo {
  std::vector<Signature> signatures;
  std::string log;
};

class Module : public Object {
 public:
  virtual const ModuleInfo& info() const = 0;
  /// What Device::load takes, or nothing where caching would not save time.
  virtual std::string binary() const = 0;
  /// For one of info().signatures. The module outlives the kernel.
  virtual std::unique_ptr<Kernel> kernel(const Signature& signature) = 0;
};

struct ClockState {
  unsigned mhz = 0;                       ///< 0 where the driver does not tell.
  std::vector<std::string> throttling{};  ///< As Timing::throttling.
};

/// It opens its context on first use, so that listing devices is cheap, and is never destroyed.
class Device : public Object {
 public:
  virtual const DeviceProperties& properties() const = 0;
  virtual NativeDevice native() = 0;

  /// `size` is not 0. The runtime deals with `options.alignment`.
  virtual std::unique_ptr<Memory> allocate(std::size_t size, const AllocationOptions& options) = 0;
  /// Checks, as far as the driver can, that the memory is this device's and is large enough.
  virtual std::unique_ptr<Memory> adopt_memory(NativeMemory memory, std::size_t size) = 0;
  virtual std::unique_ptr<Queue> create_queue(bool copy_only) = 0;
  virtual std::unique_ptr<Queue> adopt_queue(void* native) = 0;

  virtual bool accepts(Language language) const = 0;
  /// Differs between any two devices, drivers or compilers whose binaries might.
  virtual std::string compiler_identity(Language language) = 0;
  virtual std::unique_ptr<Module> build(const formats::TranslationUnit& unit) = 0;
  virtual std::unique_ptr<Module> load(const std::string& binary, ModuleInfo info) = 0;

  /// The default is for ticks that are nanoseconds and never wrap.
  virtual std::vector<KernelTimes> kernel_times(std::span<const KernelTicks> records);
  /// As it is now. The default asks the management library of the device's vendor.
  virtual ClockState clock();

  // Capabilities that only some devices have. The defaults say "no".

  /// Asked once.
  virtual std::vector<std::unique_ptr<Device>> sub_devices() { return {}; }
  /// Whether a tool will report the driver objects that are left at exit.
  virtual bool is_leak_checked() const { return false; }
  /// If so, this is called at exit once the runtime has released all that it keeps.
  virtual void close() {}
  virtual std::optional<std::size_t> free_memory() { return std::nullopt; }
  /// Whether kernels are known to reach an address that the runtime does not track.
  virtual bool can_reach(const void* /*address*/) { return false; }
  /// Whether this device's queues can copy the other's memory and wait for its events.
  virtual bool is_peer(Device& /*other*/) { return false; }
  virtual std::unique_ptr<Graph> build_graph(std::span<const Command> /*commands*/,
                                             bool /*unordered*/) {
    return nullptr;
  }
  /// An event after all work so far in the context, other libraries' too. Null means it is done.
  virtual std::shared_ptr<Event> record_context() { return nullptr; }
  /// The bytes of workspace that a Gemm command needs.
  virtual std::optional<std::size_t> gemm_workspace() { return std::nullopt; }
  virtual std::optional<TensorMap> tensor_map(void* /*address*/, const TensorLayout& /*layout*/) {
    return std::nullopt;
  }
};

struct DriverAndDevices {
  Driver driver;  ///< The runtime fills in `backend` and `device_ids`.
  std::vector<std::unique_ptr<Device>> devices;
};

struct Backend {
  std::string_view name;
  /// Throws an Error that says what to install if there is no driver.
  std::vector<DriverAndDevices> (*discover)();
  /// Returns one of `known` if that is the same context, and otherwise a new device.
  Device* (*adopt)(NativeDevice native, std::span<Device* const> known);
};

/// In order of preference for one piece of hardware.
std::span<const Backend> backends();

}  // namespace stoker::backend
