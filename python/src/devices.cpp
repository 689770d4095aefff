// Devices and their memory.

#include "binding.hpp"

STOKER_NAMED_ENUM(DeviceType, "'gpu', 'accelerator', 'cpu'");
STOKER_NAMED_ENUM(Advice, "'normal', 'read_mostly', 'prefer_device', 'prefer_host'");

namespace stoker::python {

namespace {

#define STOKER_PROPERTY(name) .def_ro(#name, &DeviceProperties::name)

void bind_descriptions(nb::module_& module) {
  // clang-format off
  nb::class_<DeviceProperties>(module, "DeviceProperties",
      "What a device is and can do. Sizes are in bytes, and a number that is unknown is 0.")
      STOKER_PROPERTY(name) STOKER_PROPERTY(type) STOKER_PROPERTY(vendor) STOKER_PROPERTY(vendor_id)
      STOKER_PROPERTY(device_id) STOKER_PROPERTY(architecture) STOKER_PROPERTY(driver_version)
      STOKER_PROPERTY(clock_mhz) STOKER_PROPERTY(compute_units) STOKER_PROPERTY(vector_width)
      STOKER_PROPERTY(subgroup_sizes) STOKER_PROPERTY(timer_resolution_ns)
      STOKER_PROPERTY(total_memory) STOKER_PROPERTY(max_allocation) STOKER_PROPERTY(local_memory)
      STOKER_PROPERTY(cache_size) STOKER_PROPERTY(alignment) STOKER_PROPERTY(max_group_size)
      STOKER_PROPERTY(float16) STOKER_PROPERTY(float64) STOKER_PROPERTY(unified_memory)
      STOKER_PROPERTY(addresses) STOKER_PROPERTY(host_pointers) STOKER_PROPERTY(clusters)
      STOKER_PROPERTY(cooperative_launch) STOKER_PROPERTY(tensor_maps) STOKER_PROPERTY(emulated)
      .def_prop_ro("max_block", [](const DeviceProperties& self) { return extent_object(self.max_block); })
      .def_prop_ro("max_grid", [](const DeviceProperties& self) { return extent_object(self.max_grid); });
  // clang-format on
  nb::class_<Driver>(module, "Driver", "An installed driver, or a back end that has none.")
      .def_ro("backend", &Driver::backend)
      .def_ro("name", &Driver::name)
      .def_ro("version", &Driver::version)
      .def_ro("device_ids", &Driver::device_ids)
      .def_ro("problem", &Driver::problem, "Why it is missing, and what to install.");
}

void bind_memory(nb::module_& module) {
  nb::class_<Buffer>(module, "Buffer", nb::is_final(),
                     "A range of bytes on a device. It lives until its work is done.")
      .def_prop_ro("size", &Buffer::size)
      .def_prop_ro("offset", &Buffer::offset, "Bytes from the start of the allocation.")
      .def_prop_ro("kind", &Buffer::kind)
      .def_prop_ro("device", &Buffer::device)
      .def_prop_ro("is_read_only", &Buffer::is_read_only)
      .def_prop_ro(
          "address",
          [](const Buffer& self) { return reinterpret_cast<std::uintptr_t>(self.address()); },
          "The address that kernels see, or 0 for a plain `cl_mem`.")
      .def("sub", &Buffer::sub, "offset"_a, "size"_a, "A part that shares the memory.")
      .def("overlaps", &Buffer::overlaps, "other"_a, "Whether the two have bytes in common.")
      .def("advise", &Buffer::advise, "advice"_a, without_gil, "A hint about shared memory.");
  nb::class_<PoolStatistics>(module, "PoolStatistics",
                             "What a pool holds, and how often it served.")
      .def_ro("used_bytes", &PoolStatistics::used_bytes)
      .def_ro("cached_bytes", &PoolStatistics::cached_bytes)
      .def_ro("peak_bytes", &PoolStatistics::peak_bytes)
      .def_ro("hits", &PoolStatistics::hits)
      .def_ro("misses", &PoolStatistics::misses);
  nb::class_<Pool>(module, "Pool", "One kind of memory on one device, kept for reuse.")
      .def("statistics", &Pool::statistics, without_gil, "The counts as they are now.")
      .def_prop_ro("cap", &Pool::cap)
      .def(
          "set_cap",
          [](const Pool& self, std::optional<std::size_t> size) {
            self.set_cap(size.value_or(SIZE_MAX));
          },
          "size"_a.none(), without_gil, "Limits used plus cached bytes. None lifts the limit.")
      .def("trim", &Pool::trim, "keep"_a = 0, without_gil,
           "Returns cached memory to the driver until at most `keep` bytes remain.");
}

void bind_device(nb::module_& module) {
  nb::class_<Device>(module, "Device", nb::is_final(), "A GPU or CPU, through one back end.")
      .def_prop_ro("id", &Device::id, "Such as 'cuda:0' or 'opencl:1'.")
      .def_prop_ro("backend", &Device::backend)
      .def_prop_ro("properties", &Device::properties)
      .def("free_memory", &Device::free_memory, without_gil, "Bytes that are not in use.")
      .def("sub_devices", &Device::sub_devices, "The tiles of a Level Zero device.")
      .def("accepts", &Device::accepts, "language"_a, without_gil,
           "Whether the back end takes this language.")
      .def("queue", &Device::queue, without_gil,
           "The default queue, where operations go. Inside a capture, the capturing queue.")
      .def("set_queue", &Device::set_queue, "queue"_a, without_gil, "Replaces the default queue.")
      .def(
          "create_queue",
          [](const Device& self, bool synchronous, bool copy_only) {
            return self.create_queue({synchronous, copy_only});
          },
          nb::kw_only(), "synchronous"_a = false, "copy_only"_a = false, without_gil,
          "A new queue, whose work may overlap that of the others.")
      .def(
          "adopt_queue",
          [](const Device& self, std::uintptr_t native) {
            return self.adopt_queue(reinterpret_cast<void*>(native));
          },
          "native"_a, without_gil,
          "Submits to your stream, such as PyTorch's `stream.cuda_stream`, which must outlive it.")
      .def("wait", &Device::wait, without_gil, "Waits for all of Stoker's queues on this device.")
      .def(
          "allocate",
          [](const Device& self, std::size_t size, MemoryKind kind, std::size_t alignment,
             bool uncached, bool addressable) {
            return self.allocate(size, {kind, alignment, uncached, addressable});
          },
          "size"_a, nb::kw_only(), "kind"_a = MemoryKind::device, "alignment"_a = 0,
          "uncached"_a = false, "addressable"_a = false, without_gil,
          "Uninitialised memory that no work is using.")
      .def("pool", &Device::pool, "kind"_a = MemoryKind::device, "The pool for a kind of memory.")
      .def(
          "__eq__",
          [](const Device& self, nb::handle other) {
            const auto* const device = instance<Device>(other);
            return device != nullptr && *device == self;
          },
          nb::arg().none())
      .def("__hash__", [](const Device& self) { return std::hash<Device>{}(self); })
      .def("__str__", &Device::id)
      .def("__repr__", [](const Device& self) {
        return "<stoker.Device " + self.id() + ": " + self.properties().name + ">";
      });
}

}  // namespace

void bind_devices(nb::module_& module) {
  bind_descriptions(module);
  bind_memory(module);
  bind_device(module);
  module.def("devices", &devices, without_gil, "Every device, best first.");
  module.def("drivers", &drivers, without_gil,
             "Every installed driver, and an entry with a `problem` for each missing one.");
  module.def("device", &device, "name"_a, without_gil,
             "A device by id ('cuda:0'), or the best of a back end, a type or a vendor.");
  module.def(
      "best_device",
      [](const std::string& backend, std::optional<DeviceType> type, const std::string& vendor) {
        const bool any = backend.empty() && !type && vendor.empty();
        return any ? best_device() : best_device({backend, type, vendor});
      },
      nb::kw_only(), "backend"_a = "", "type"_a = nb::none(), "vendor"_a = "", without_gil,
      "The best device that fits. With no arguments, STOKER_DEVICE may name it.");
  module.def("synchronize", &synchronize, without_gil, "Waits for every device.");
  module.def("set_thread_limit", &set_thread_limit, "threads"_a,
             "Limits the threads that one large transfer uses. 0 restores the default.");
}

}  // namespace stoker::python
