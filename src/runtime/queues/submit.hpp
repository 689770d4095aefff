#pragma once

#include "runtime/lists/capture.hpp"
#include "runtime/queues/timeline.hpp"
#include "support/no_frame.hpp"

namespace stoker::runtime {

/// Records the command if this thread is capturing, and otherwise queues it.
STOKER_NO_FRAME void submit(Timeline& timeline, const Command& command) {
  if (Capture* capture = Capture::on(timeline)) {
    capture->record(command);
  } else if (!command.work.is_empty_launch()) {
    timeline.submit(command);
  }
}

}  // namespace stoker::runtime
