file(GLOB reports CONFIGURE_DEPENDS report/*.cpp)
stoker_add_layer(report ${reports})
target_link_libraries(stoker_report PRIVATE nlohmann_json::nlohmann_json)
stoker_embed(stoker_report report_files ${CMAKE_CURRENT_SOURCE_DIR}/report style.css)
# Reports are written once, and are slow to optimise.
target_compile_options(stoker_report PRIVATE -O0)

file(GLOB sweeps CONFIGURE_DEPENDS sweep/*.cpp)
stoker_add_layer(sweep ${sweeps})
target_compile_definitions(stoker_sweep PRIVATE STOKER_VERSION="${PROJECT_VERSION}")

file(GLOB searches CONFIGURE_DEPENDS tune/*.cpp)
stoker_add_layer(tune ${searches})
