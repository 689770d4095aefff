#pragma once

#include "backends/backend.hpp"
#include "backends/level_zero/context.hpp"

namespace stoker::level_zero {

std::unique_ptr<backend::Queue> make_queue(const OpenDevice& device, bool copy_only);

std::unique_ptr<backend::Queue> wrap_list(const OpenDevice& device, ze_command_list_handle_t list);

/// The queue's immediate list. Unlike native(), this does not make it expect other code's commands.
ze_command_list_handle_t list_of(backend::Queue& queue);

}  // namespace stoker::level_zero
