#pragma once

// The same work by direct calls to the device's driver, in its context and on its default queue.

#include <cstddef>
#include <functional>
#include <span>

#include "race.hpp"

namespace race {

inline constexpr std::size_t add_block = 256;

/// `add(a, b, c, uint n)` on float32: PTX for CUDA, and otherwise OpenCL C.
sk::Source add_source(const sk::Device& device);

void make_cuda_current(const sk::Device& device);

/// A copy in memory that the driver's own calls take: on OpenCL, a `cl_mem`.
sk::Array in_driver_memory(const sk::Array& array);

/// Returns a function that launches add_source()'s kernel on arrays from in_driver_memory().
std::function<void()> raw_add(const sk::Array& a, const sk::Array& b, const sk::Array& c);

/// The same for a CUDA variant of Triton's `add_kernel(a, b, c, n)` that has add_block elements in
/// each program.
std::function<void()> raw_triton_add(const sk::triton::Variant& variant, const sk::Array& a,
                                     const sk::Array& b, const sk::Array& c);

/// Returns a function that launches a CUDA graph of `count` calls, each from raw_add().
std::function<void()> raw_graph(const sk::Device& device, const std::function<void()>& call,
                                std::size_t count);

/// The driver's blocking copies of ordinary memory.
void raw_write(const sk::Array& to, std::span<const std::byte> from);
void raw_read(std::span<std::byte> to, const sk::Array& from);

}  // namespace race
