stoker_add_layer(formats names.cpp)
