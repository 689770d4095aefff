file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
stoker_add_layer(ops ${sources})
target_include_directories(stoker_ops SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})

set(kernel_folder ${PROJECT_SOURCE_DIR}/kernels)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE ${kernel_folder} ${kernel_folder}/*)
stoker_embed(stoker_ops kernel_files ${kernel_folder} ${kernels})
# Some kernels share their layouts with the host.
target_include_directories(stoker_ops PRIVATE ${kernel_folder})
target_link_libraries(stoker_ops PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(tuning_file.cpp PROPERTIES
  COMPILE_DEFINITIONS STOKER_VERSION="${PROJECT_VERSION}")
