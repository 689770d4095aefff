#pragma once

// Settings for a whole process, which an interpreter or a framework that hosts Stoker needs.

namespace stoker {

#pragma GCC visibility push(default)

/// Has each thread that waits for a device call `check` about 20 times a second. What it throws
/// ends the wait, and the work goes on. Null, the default, turns that off.
void set_interrupt_check(void (*check)());

/// From now on, a CUDA device that has no default queue yet gets the legacy default stream. PyTorch
/// and CuPy work there too, so their work and Stoker's are then in order with no events.
void use_default_stream();

/// Does now what exit would: waits up to 30 seconds for queued work, and runs the callbacks that
/// are then due. Call it before tearing down what those callbacks need.
void prepare_for_exit();

}  // namespace stoker

#pragma GCC visibility pop
