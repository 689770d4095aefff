// The tables through which the loader finds the driver: its only exported symbols.

#include <level_zero/ze_ddi.h>
#include <level_zero/zes_ddi.h>
#include <level_zero/zet_ddi.h>

#include <cstring>

#include "entry_point.hpp"

namespace stoker::ze {
namespace {

using ListHandle = ze_command_list_handle_t;

template <class Function>
void set_slot(void* table, std::size_t index, Function* function) {
  std::memcpy(static_cast<char*>(table) + index * sizeof function, static_cast<void*>(&function),
              sizeof function);
}

// Tables grow with the API. An entry from after 1.4 is named by its place, as the headers may lack
// it, and is written only if the loader's table has it.
struct Later {
  void* table;
  ze_api_version_t version;

  template <auto function, class... Arguments>
  void add(int minor_version, std::size_t index) const {
    if (version < ZE_MAKE_VERSION(1, minor_version)) return;
    ze_result_t(ZE_APICALL * entry)(Arguments...) = nullptr;
    bind<function>(entry);
    set_slot(table, index, entry);
  }
};

// The tables of what the driver lacks.
template <class Table>
void fill(Table& /*table*/, Later /*later*/) {}

void fill(ze_global_dditable_t& table, Later later) {
  bind<init>(table.pfnInit);
  later.add<init_drivers, std::uint32_t*, ze_driver_handle_t*, DriverTypes*>(10, 1);
}

void fill(ze_driver_dditable_t& table, Later later) {
  bind<get_drivers>(table.pfnGet);
  bind<&Driver::get_api_version>(table.pfnGetApiVersion);
  bind<&Driver::get_properties>(table.pfnGetProperties);
  bind<&Driver::get_ipc_properties>(table.pfnGetIpcProperties);
  bind<&Driver::get_extensions>(table.pfnGetExtensionProperties);
  later.add<&Driver::get_last_error, ze_driver_handle_t, const char**>(6, 6);
}

void fill(ze_device_dditable_t& table, Later later) {
  bind<&Driver::get_devices>(table.pfnGet);
  bind<&Device::get_sub_devices>(table.pfnGetSubDevices);
  bind<&Device::get_properties>(table.pfnGetProperties);
  bind<&Device::get_compute_properties>(table.pfnGetComputeProperties);
  bind<&Device::get_module_properties>(table.pfnGetModuleProperties);
  bind<&Device::get_queue_groups>(table.pfnGetCommandQueueGroupProperties);
  bind<&Device::get_memories>(table.pfnGetMemoryProperties);
  bind<&Device::get_memory_access>(table.pfnGetMemoryAccessProperties);
  bind<&Device::get_caches>(table.pfnGetCacheProperties);
  bind<&Device::get_image_properties>(table.pfnGetImageProperties);
  bind<&Device::get_external_memory>(table.pfnGetExternalMemoryProperties);
  bind<&Device::get_peer_properties>(table.pfnGetP2PProperties);
  bind<&Device::can_access_peer>(table.pfnCanAccessPeer);
  bind<&Device::get_status>(table.pfnGetStatus);
  bind<&Device::get_timestamps>(table.pfnGetGlobalTimestamps);
  later.add<&Device::get_root_device, ze_device_handle_t, ze_device_handle_t*>(7, 18);
}

void fill(ze_context_dditable_t& table, Later /*later*/) {
  bind<&Context::create>(table.pfnCreate);
  bind<&Context::create_for>(table.pfnCreateEx);
  bind<destroy<Context>>(table.pfnDestroy);
  bind<&Context::get_status>(table.pfnGetStatus);
  bind<&Context::system_barrier>(table.pfnSystemBarrier);
  bind<&Context::make_resident>(table.pfnMakeMemoryResident);
  bind<&Context::evict>(table.pfnEvictMemory);
}

void fill(ze_mem_dditable_t& table, Later /*later*/) {
  bind<&Context::allocate_shared>(table.pfnAllocShared);
  bind<&Context::allocate_device>(table.pfnAllocDevice);
  bind<&Context::allocate_host>(table.pfnAllocHost);
  bind<&Context::free>(table.pfnFree);
  bind<&Context::get_allocation_properties>(table.pfnGetAllocProperties);
  bind<&Context::get_address_range>(table.pfnGetAddressRange);
}

void fill(ze_command_queue_dditable_t& table, Later later) {
  bind<&Queue::create>(table.pfnCreate);
  bind<destroy<Queue>>(table.pfnDestroy);
  bind<&Queue::execute>(table.pfnExecuteCommandLists);
  bind<&Queue::synchronize>(table.pfnSynchronize);
  later.add<&Queue::get_ordinal, ze_command_queue_handle_t, std::uint32_t*>(9, 4);
  later.add<&Queue::get_index, ze_command_queue_handle_t, std::uint32_t*>(9, 5);
}

void fill(ze_command_list_dditable_t& table, Later later) {
  bind<&CommandList::create>(table.pfnCreate);
  bind<&CommandList::create_immediate>(table.pfnCreateImmediate);
  bind<destroy<CommandList>>(table.pfnDestroy);
  bind<&CommandList::close>(table.pfnClose);
  bind<&CommandList::reset>(table.pfnReset);
  bind<&CommandList::write_timestamp>(table.pfnAppendWriteGlobalTimestamp);
  bind<&CommandList::barrier>(table.pfnAppendBarrier);
  bind<&CommandList::ranges_barrier>(table.pfnAppendMemoryRangesBarrier);
  bind<&CommandList::copy>(table.pfnAppendMemoryCopy);
  bind<&CommandList::fill>(table.pfnAppendMemoryFill);
  bind<&CommandList::copy_region>(table.pfnAppendMemoryCopyRegion);
  bind<&CommandList::copy_from_context>(table.pfnAppendMemoryCopyFromContext);
  bind<&CommandList::prefetch>(table.pfnAppendMemoryPrefetch);
  bind<&CommandList::advise>(table.pfnAppendMemAdvise);
  bind<&CommandList::signal_event>(table.pfnAppendSignalEvent);
  bind<&CommandList::wait_on_events>(table.pfnAppendWaitOnEvents);
  bind<&CommandList::reset_event>(table.pfnAppendEventReset);
  bind<&CommandList::query_timestamps>(table.pfnAppendQueryKernelTimestamps);
  bind<&CommandList::launch>(table.pfnAppendLaunchKernel);
  bind<&CommandList::launch_cooperative>(table.pfnAppendLaunchCooperativeKernel);
  bind<&CommandList::launch_indirect>(table.pfnAppendLaunchKernelIndirect);
  bind<&CommandList::launch_many_indirect>(table.pfnAppendLaunchMultipleKernelsIndirect);
  later.add<&CommandList::synchronize, ListHandle, std::uint64_t>(6, 28);
  later.add<&CommandList::get_device, ListHandle, ze_device_handle_t*>(9, 29);
  later.add<&CommandList::get_context, ListHandle, ze_context_handle_t*>(9, 30);
  later.add<&CommandList::get_ordinal, ListHandle, std::uint32_t*>(9, 31);
  later.add<&CommandList::get_index, ListHandle, std::uint32_t*>(9, 32);
  later.add<&CommandList::is_immediate, ListHandle, ze_bool_t*>(9, 33);
  later.add<&CommandList::run_lists_with, ListHandle, std::uint32_t, ListHandle*, const void*,
            ze_event_handle_t, std::uint32_t, ze_event_handle_t*>(16, 40);
}

void fill(ze_fence_dditable_t& table, Later /*later*/) {
  bind<&Queue::create_fence>(table.pfnCreate);
  bind<destroy<Fence>>(table.pfnDestroy);
  bind_as<&Fence::synchronize, Fence>(table.pfnHostSynchronize);
  bind_as<&Fence::query, Fence>(table.pfnQueryStatus);
  bind_as<&Fence::reset, Fence>(table.pfnReset);
}

void fill(ze_event_pool_dditable_t& table, Later /*later*/) {
  bind<&EventPool::create>(table.pfnCreate);
  bind<destroy<EventPool>>(table.pfnDestroy);
}

void fill(ze_event_dditable_t& table, Later later) {
  bind<&Event::create>(table.pfnCreate);
  bind<destroy<Event>>(table.pfnDestroy);
  bind<&Event::host_signal>(table.pfnHostSignal);
  bind_as<&Event::synchronize, Event>(table.pfnHostSynchronize);
  bind_as<&Event::query, Event>(table.pfnQueryStatus);
  bind_as<&Event::reset, Event>(table.pfnHostReset);
  bind<&Event::query_timestamp>(table.pfnQueryKernelTimestamp);
  later.add<&Event::query_timestamps, ze_event_handle_t, ze_device_handle_t, std::uint32_t*,
            TimestampBuffers*>(6, 7);
}

void fill(ze_module_dditable_t& table, Later /*later*/) {
  bind<&Module::create>(table.pfnCreate);
  bind<destroy<Module>>(table.pfnDestroy);
  bind<&Module::get_native_binary>(table.pfnGetNativeBinary);
  bind<&Module::get_global_pointer>(table.pfnGetGlobalPointer);
  bind<&Module::get_function_pointer>(table.pfnGetFunctionPointer);
  bind<&Module::get_kernel_names>(table.pfnGetKernelNames);
  bind<&Module::get_properties>(table.pfnGetProperties);
}

void fill(ze_module_build_log_dditable_t& table, Later /*later*/) {
  bind<destroy<BuildLog>>(table.pfnDestroy);
  bind<&BuildLog::get_text>(table.pfnGetString);
}

void fill(ze_kernel_dditable_t& table, Later /*later*/) {
  bind<&Kernel::create>(table.pfnCreate);
  bind<destroy<Kernel>>(table.pfnDestroy);
  bind<&Kernel::set_cache_config>(table.pfnSetCacheConfig);
  bind<&Kernel::set_group_size>(table.pfnSetGroupSize);
  bind<&Kernel::suggest_group_size>(table.pfnSuggestGroupSize);
  bind<&Kernel::suggest_cooperative_groups>(table.pfnSuggestMaxCooperativeGroupCount);
  bind<&Kernel::set_argument>(table.pfnSetArgumentValue);
  bind<&Kernel::set_indirect_access>(table.pfnSetIndirectAccess);
  bind<&Kernel::get_indirect_access>(table.pfnGetIndirectAccess);
  bind<&Kernel::get_source_attributes>(table.pfnGetSourceAttributes);
  bind<&Kernel::get_properties>(table.pfnGetProperties);
  bind<&Kernel::get_name>(table.pfnGetName);
}

void fill(ze_kernel_exp_dditable_t& table, Later /*later*/) {
  bind<&Kernel::set_global_offset>(table.pfnSetGlobalOffsetExp);
}

// Intel's conformance suite takes this result, and no other, to mean that there are no samplers.
void fill(ze_sampler_dditable_t& table, Later /*later*/) {
  table.pfnCreate = [](auto...) { return ZE_RESULT_ERROR_UNINITIALIZED; };
}

// ze_command_list_exp_dditable_t, from API 1.9.
struct ListExpTable;

void fill(ListExpTable& /*table*/, Later later) {
  later.add<&CommandList::run_lists, ListHandle, std::uint32_t, ListHandle*, ze_event_handle_t,
            std::uint32_t, ze_event_handle_t*>(9, 1);
}

// The caller cleans up arguments in every calling convention that Level Zero has on Linux, so this
// can stand in for any entry point. Loaders answer a null one in several ways, or crash.
ze_result_t ZE_APICALL unsupported() { return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE; }

template <class Table>
ze_result_t get_table(ze_api_version_t version, Table* table, std::size_t entries) {
  if (table == nullptr) return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
  if (ZE_MAJOR_VERSION(version) != 1 || version < ZE_API_VERSION_1_4)
    return ZE_RESULT_ERROR_UNSUPPORTED_VERSION;
  for (std::size_t index = 0; index < entries; ++index) set_slot(table, index, unsupported);
  fill(*table, {table, version});
  return ZE_RESULT_SUCCESS;
}

}  // namespace
}  // namespace stoker::ze

// `entries` is the table's length in API 1.4, whichever headers are installed.
// NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
#define STOKER_TABLE(api, Name, name, entries)                                             \
  ze_result_t ZE_APICALL api##Get##Name##ProcAddrTable(ze_api_version_t version,           \
                                                       api##_##name##_dditable_t* table) { \
    return stoker::ze::get_table(version, table, entries);                                 \
  }

STOKER_TABLE(ze, Global, global, 1)
STOKER_TABLE(ze, Driver, driver, 6)
STOKER_TABLE(ze, Device, device, 18)
STOKER_TABLE(ze, DeviceExp, device_exp, 1)
STOKER_TABLE(ze, Context, context, 9)
STOKER_TABLE(ze, CommandQueue, command_queue, 4)
STOKER_TABLE(ze, CommandList, command_list, 28)
STOKER_TABLE(ze, Image, image, 4)
STOKER_TABLE(ze, ImageExp, image_exp, 2)
STOKER_TABLE(ze, Fence, fence, 5)
STOKER_TABLE(ze, EventPool, event_pool, 5)
STOKER_TABLE(ze, Event, event, 7)
STOKER_TABLE(ze, EventExp, event_exp, 1)
STOKER_TABLE(ze, Module, module, 9)
STOKER_TABLE(ze, ModuleBuildLog, module_build_log, 2)
STOKER_TABLE(ze, Kernel, kernel, 12)
STOKER_TABLE(ze, KernelExp, kernel_exp, 2)
STOKER_TABLE(ze, Sampler, sampler, 2)
STOKER_TABLE(ze, PhysicalMem, physical_mem, 2)
STOKER_TABLE(ze, Mem, mem, 10)
STOKER_TABLE(ze, VirtualMem, virtual_mem, 7)
STOKER_TABLE(ze, FabricVertexExp, fabric_vertex_exp, 4)
STOKER_TABLE(ze, FabricEdgeExp, fabric_edge_exp, 3)
STOKER_TABLE(zet, Device, device, 1)
STOKER_TABLE(zet, Context, context, 1)
STOKER_TABLE(zet, CommandList, command_list, 4)
STOKER_TABLE(zet, Module, module, 1)
STOKER_TABLE(zet, Kernel, kernel, 1)
STOKER_TABLE(zet, MetricGroup, metric_group, 3)
STOKER_TABLE(zet, MetricGroupExp, metric_group_exp, 1)
STOKER_TABLE(zet, Metric, metric, 2)
STOKER_TABLE(zet, MetricStreamer, metric_streamer, 3)
STOKER_TABLE(zet, MetricQueryPool, metric_query_pool, 2)
STOKER_TABLE(zet, MetricQuery, metric_query, 4)
STOKER_TABLE(zet, TracerExp, tracer_exp, 5)
STOKER_TABLE(zet, Debug, debug, 11)
STOKER_TABLE(zes, Driver, driver, 2)
STOKER_TABLE(zes, Device, device, 29)
STOKER_TABLE(zes, Scheduler, scheduler, 8)
STOKER_TABLE(zes, PerformanceFactor, performance_factor, 3)
STOKER_TABLE(zes, Power, power, 8)
STOKER_TABLE(zes, Frequency, frequency, 17)
STOKER_TABLE(zes, Engine, engine, 2)
STOKER_TABLE(zes, Standby, standby, 3)
STOKER_TABLE(zes, Firmware, firmware, 2)
STOKER_TABLE(zes, Memory, memory, 3)
STOKER_TABLE(zes, FabricPort, fabric_port, 6)
STOKER_TABLE(zes, Temperature, temperature, 4)
STOKER_TABLE(zes, Psu, psu, 2)
STOKER_TABLE(zes, Fan, fan, 6)
STOKER_TABLE(zes, Led, led, 4)
STOKER_TABLE(zes, Ras, ras, 4)
STOKER_TABLE(zes, Diagnostics, diagnostics, 3)
// NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)

// Newer headers declare this symbol with their own type for the table.
ze_result_t ZE_APICALL get_list_exp_table(ze_api_version_t version,
                                          void* table) asm("zeGetCommandListExpProcAddrTable");

ze_result_t ZE_APICALL get_list_exp_table(ze_api_version_t version, void* table) {
  return stoker::ze::get_table(version, static_cast<stoker::ze::ListExpTable*>(table), 0);
}
