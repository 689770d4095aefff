stoker_add_layer(profile device_stopwatch.cpp probe.cpp probe_analysis.cpp samples.cpp timer.cpp)
stoker_embed(stoker_profile timer_kernels ${CMAKE_CURRENT_SOURCE_DIR}/kernels evict.cl hold.cl hold.ptx)
