file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
stoker_add_layer(runtime ${sources})
target_link_libraries(stoker_runtime PRIVATE nlohmann_json::nlohmann_json)
