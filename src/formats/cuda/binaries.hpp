#pragma once

// The kernels in NVIDIA's compiled forms. A C++ symbol also gives the types of their parameters.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stoker/signature.hpp"

namespace stoker::formats {

/// `name` is for messages.
std::vector<Signature> read_ptx(std::string_view text, std::string_view name);

/// Refuses a file with any part outside `bytes`: the driver takes no length and would read on.
std::vector<Signature> read_cubin(std::string_view bytes, std::string_view name);

/// A parameter of which a binary keeps only the size.
Parameter untyped_parameter(std::size_t size);

/// Gives a binary's parameters the types in the last brackets of `declaration`, which is demangled.
void take_types(Signature& signature, std::string_view declaration);

/// Gives a binary's parameters the names and types in `typed`, if it has as many.
void take_types(Signature& signature, std::span<const Parameter> typed);

/// Sets the name, and the types if it has them, from the symbol.
void read_symbol(Signature& signature);

}  // namespace stoker::formats
