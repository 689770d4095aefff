stoker_add_layer(triton call.cpp choice.cpp descriptor.cpp fit.cpp kernel.cpp shortlist.cpp)
