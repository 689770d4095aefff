#pragma once

// What an interpreter or a framework that hosts Stoker needs.

namespace stoker {

#pragma GCC visibility push(default)

/// Has this thread call `check` about 20 times a second while it waits for a device. What that
/// throws ends the wait, and the work goes on. Null, the default, turns it off.
void set_interrupt_check(void (*check)());

/// From now on, a CUDA device that has no default queue yet gets the legacy default stream. PyTorch
/// and CuPy work there too, so their work and Stoker's are then in order with no events.
void use_default_stream();

/// Does now what exit would: waits up to 30 seconds for queued work, and runs the callbacks that
/// are then due. Call it before tearing down what those callbacks need. Last, it throws an
/// IndexError that a kernel found and that no wait or read has thrown.
void prepare_for_exit();

}  // namespace stoker

#pragma GCC visibility pop
