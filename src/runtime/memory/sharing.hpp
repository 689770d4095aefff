#pragma once

// Keeping Stoker's work in order with that of other libraries on the same memory.

#include <cstdint>
#include <memory>

#include "stoker/queue.hpp"

namespace stoker::runtime {

/// Keeps a buffer for another library. Dropping it tells the runtime that the library is done.
using Loan = std::shared_ptr<void>;

/// The driver's own numbers for CUDA's two default streams.
inline constexpr std::intptr_t legacy_stream = 1;
inline constexpr std::intptr_t per_thread_stream = 2;

/// Waits for the buffer's work. While the loan lasts, so does each submission that uses it.
Loan lend_to_host(const Buffer& buffer);

/// Makes a CUDA stream follow the buffer's work. The memory is not reused before the work that is
/// on that stream when the loan ends.
Loan lend_to_stream(const Buffer& buffer, std::intptr_t stream);

/// For adopted memory that its owner goes on using on the host: submissions wait, as for a loan.
void note_host_owner(const Buffer& buffer);
bool has_host_owner(const Buffer& buffer);

/// Other queues that use the buffer will follow what other code has put on this one so far.
void note_foreign_work(const Queue& queue, const Buffer& buffer);

}  // namespace stoker::runtime
