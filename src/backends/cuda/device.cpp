#include "backends/cuda/graph.hpp"
#include "backends/cuda/memory.hpp"
#include "backends/cuda/module.hpp"
#include "backends/cuda/queue.hpp"
#include "backends/cuda/tensor_map.hpp"
#include "support/lazy.hpp"
#include "support/numbers.hpp"

namespace stoker::cuda {
namespace {

class Device final : public backend::Device {
 public:
  explicit Device(CUdevice device, CUcontext adopted = nullptr)
      : device_(device), adopted_(adopted), properties_(read_properties(device)) {}

  const DeviceProperties& properties() const override { return properties_; }
  NativeDevice native() override { return {.context = context().handle}; }

  bool is_open_as(CUcontext handle) {
    if (adopted_ != nullptr) return adopted_ == handle;
    // Asking for a primary context that is not active would create it.
    unsigned flags = 0;
    int active = 0;
    check(api().cuDevicePrimaryCtxGetState(device_, &flags, &active), "adopt_context");
    return active != 0 && context().handle == handle;
  }

  std::unique_ptr<backend::Memory> allocate(std::size_t size,
                                            const AllocationOptions& options) override {
    return allocate_memory(context(), size, options);
  }

  std::unique_ptr<backend::Memory> adopt_memory(NativeMemory memory, std::size_t size) override {
    return wrap_memory(context(), memory.address, size);
  }

  std::unique_ptr<backend::Queue> create_queue(bool /*copy_only*/) override {
    return make_queue(context());
  }

  std::unique_ptr<backend::Queue> adopt_queue(void* stream) override {
    return wrap_stream(context(), static_cast<CUstream>(stream));
  }

  bool accepts(Language language) const override {
    return language == Language::opencl_c || language == Language::cuda ||
           language == Language::ptx || language == Language::cubin;
  }

  std::string compiler_identity(Language language) override {
    return fmt::format("{}\n{}\n{}", properties_.architecture, properties_.driver_version,
                       cuda::compiler_identity(language));
  }

  std::unique_ptr<backend::Module> build(const formats::TranslationUnit& unit) override {
    const bool from_source = unit.language == Language::opencl_c || unit.language == Language::cuda;
    return load_image(context(), compile(unit, compute_capability(device_)), unit.name,
                      from_source);
  }

  std::unique_ptr<backend::Module> load(const std::string& binary,
                                        backend::ModuleInfo info) override {
    return load_image(context(), {binary, std::move(info)}, "a cached kernel", false);
  }

  std::optional<std::size_t> free_memory() override {
    const CurrentContext current(context());
    std::size_t free = 0;
    std::size_t total = 0;
    check(api().cuMemGetInfo(&free, &total), "free_memory");
    return free;
  }

  bool can_reach(const void* address) override { return is_reachable(context(), address); }

  bool is_peer(backend::Device& other) override {
    auto* peer = dynamic_cast<Device*>(&other);
    if (peer == nullptr) return false;
    // Without access the driver still copies, through the host.
    int linked = 0;
    if (peer->device_ != device_) api().cuDeviceCanAccessPeer(&linked, device_, peer->device_);
    if (linked != 0) {
      const CurrentContext current(context());
      api().cuCtxEnablePeerAccess(peer->context().handle, 0);
    }
    return true;
  }

  std::unique_ptr<backend::Graph> build_graph(std::span<const backend::Command> commands,
                                              bool unordered) override {
    return make_graph(context(), commands, unordered);
  }

  std::shared_ptr<backend::Event> record_context() override {
    return record_all_streams(context());
  }

  std::optional<std::size_t> gemm_workspace() override {
    if (!Cublas::is_installed()) return std::nullopt;
    return context().capability >= 90 ? 32 * mib : 4 * mib;  // As its manual recommends.
  }

  std::optional<TensorMap> tensor_map(void* address, const TensorLayout& layout) override {
    if (!properties_.tensor_maps) return std::nullopt;
    return encode_tensor_map(context(), address, layout);
  }

 private:
  Context& context() { return context_.get(device_, adopted_, properties_); }

  CUdevice device_;
  CUcontext adopted_;
  DeviceProperties properties_;
  Lazy<Context> context_;
};

}  // namespace

std::vector<backend::DriverAndDevices> discover() {
  check(api().cuInit(0), "starting CUDA");
  int count = 0;
  check(api().cuDeviceGetCount(&count), "listing devices");
  std::vector<backend::DriverAndDevices> drivers(1);
  drivers[0].driver.name = "NVIDIA CUDA";
  drivers[0].driver.version = driver_version();
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUdevice device = 0;
    check(api().cuDeviceGet(&device, ordinal), "listing devices");
    drivers[0].devices.push_back(std::make_unique<Device>(device));
  }
  return drivers;
}

backend::Device* adopt(NativeDevice native, std::span<backend::Device* const> known) {
  auto* context = static_cast<CUcontext>(native.context);
  for (backend::Device* device : known) {
    if (static_cast<Device*>(device)->is_open_as(context)) return device;
  }
  check(api().cuCtxPushCurrent(context), "adopt_context");
  CUdevice device = 0;
  const CUresult status = api().cuCtxGetDevice(&device);
  CUcontext popped = nullptr;
  api().cuCtxPopCurrent(&popped);
  check(status, "adopt_context");
  return new Device(device, context);
}

}  // namespace stoker::cuda
