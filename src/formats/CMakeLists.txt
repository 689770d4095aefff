stoker_add_layer(formats
  c_types.cpp constant_expression.cpp includes.cpp macros.cpp names.cpp npy.cpp preprocessor.cpp
  source_text.cpp tokens.cpp translation_unit.cpp)
