// A plug-in with its own copy of the static library.

#include <atomic>
#include <thread>

#include "stoker/stoker.hpp"

/// Returns with work queued and a callback to come, which waits for `go` and then sets `done`.
extern "C" [[gnu::visibility("default")]] void start_work(const char* device_id,
                                                          std::atomic<bool>* go,
                                                          std::atomic<bool>* done) {
  const stoker::Queue queue = stoker::device(device_id).queue();
  queue.zero(queue.allocate(4096));
  queue.event().on_complete([go, done] {
    while (!*go) std::this_thread::yield();
    *done = true;
  });
}
