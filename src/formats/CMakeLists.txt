stoker_add_layer(formats
  c_types.cpp constant_expression.cpp cubin.cpp cuda_symbols.cpp declarations.cpp includes.cpp
  inspect.cpp macros.cpp names.cpp npy.cpp preprocessor.cpp ptx.cpp source_text.cpp tokens.cpp
  translation_unit.cpp)
