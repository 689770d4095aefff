stoker_add_layer(runtime
  adopted_memory.cpp arguments.cpp buffer.cpp cache_entry.cpp capture.cpp command.cpp command_list.cpp
  completions.cpp copy.cpp device.cpp device_state.cpp discovery.cpp disk_cache.cpp event.cpp
  fault_record.cpp faults.cpp
  geometry.cpp history.cpp launch.cpp marker.cpp memory_pool.cpp module.cpp module_cache.cpp
  queue.cpp replacement.cpp shutdown.cpp tensor_map.cpp timeline.cpp timestamps.cpp transfer.cpp vendor_blas.cpp
  queue_track.cpp sharing.cpp trace.cpp trace_file.cpp)
target_link_libraries(stoker_runtime PRIVATE nlohmann_json::nlohmann_json)
