stoker_add_layer(formats
  c_types.cpp constant_expression.cpp cubin.cpp cuda_symbols.cpp declarations.cpp includes.cpp
  inspect.cpp json_value.cpp macros.cpp names.cpp npy.cpp preprocessor.cpp ptx.cpp source_text.cpp
  spirv.cpp spirv_binary.cpp spirv_constants.cpp spirv_operands.cpp spirv_structure.cpp
  spirv_support.cpp spirv_types.cpp tokens.cpp translation_unit.cpp triton_bundle.cpp
  triton_catalog.cpp triton_entry.cpp triton_ir.cpp triton_rule.cpp triton_signature.cpp)
target_link_libraries(stoker_formats PRIVATE nlohmann_json::nlohmann_json)
stoker_embed(stoker_formats kernel_headers ${PROJECT_SOURCE_DIR}/include stoker/probe.h)

include(${PROJECT_SOURCE_DIR}/cmake/SpirvGrammar.cmake)
set(tables ${CMAKE_CURRENT_BINARY_DIR}/generated)
stoker_write_spirv_capabilities(${SPIRV_INCLUDE_DIR}/spirv/unified1 ${tables}/spirv_capabilities.inc)
stoker_write_spirv_instructions(${SPIRV_INCLUDE_DIR}/spirv/unified1 ${tables}/spirv_instructions.inc)
target_include_directories(stoker_formats SYSTEM PRIVATE ${SPIRV_INCLUDE_DIR} ${tables})
