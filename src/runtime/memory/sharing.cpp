#include "runtime/memory/sharing.hpp"

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/lists/capture.hpp"
#include "runtime/queues/timeline.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace stoker::runtime {
namespace {

template <class End>
Loan make_loan(const Buffer& buffer, End end) {
  return {nullptr, [held = buffer, end](void*) {
            if (drivers_usable()) ignoring_errors([&] { end(held); });
          }};
}

void make_queue_follow(const Queue& queue, Allocation& block) {
  // Work behind a HostEvent has not reached the driver, so no stream can wait for it yet.
  for (const auto& marker : block.history.pending(&Access::state(queue))) {
    if (!marker->is_issued()) marker->wait_interruptibly();
  }
  if (Access::state(queue).would_hold_back({&block.history, true})) queue.wait();
}

// The borrower's stream may have been destroyed, so the buffer is held for all the context's work.
void hold_for_all_streams(const Buffer& buffer) {
  DeviceState& device = *Access::shared(buffer)->device;
  std::shared_ptr<backend::Event> event = device.backend().record_context();
  if (!event) return;
  const auto end =
      std::make_shared<Marker>(Marker::Place{&device, std::make_shared<Progress>(), 1});
  end->issue(std::move(event), nullptr, nullptr);
  run_after({end}, [held = buffer] {});
}

}  // namespace

Loan lend_to_host(const Buffer& buffer) {
  check_drivers_usable();
  check_not_capturing("to_dlpack");
  ++Access::shared(buffer)->history.host_users;
  Loan loan =
      make_loan(buffer, [](const Buffer& lent) { --Access::shared(lent)->history.host_users; });
  wait_until_idle(*Access::shared(buffer));
  return loan;
}

Loan lend_to_stream(const Buffer& buffer, std::intptr_t stream) {
  check_drivers_usable();
  check_not_capturing("to_dlpack");
  Allocation& block = *Access::shared(buffer);
  check_list_has_run(block.history);
  if (stream == legacy_stream) {
    const Queue queue = block.device->default_stream();
    make_queue_follow(queue, block);
    return make_loan(buffer, [queue](const Buffer& lent) { note_foreign_work(queue, lent); });
  }
  if (stream == per_thread_stream) {
    wait_until_idle(block);
  } else if (!block.history.is_known_idle()) {
    make_queue_follow(buffer.device().adopt_queue(reinterpret_cast<void*>(stream)), block);
  }
  return make_loan(buffer, hold_for_all_streams);
}

void note_host_owner(const Buffer& buffer) {
  Access::shared(buffer)->has_host_owner = true;
  ++Access::shared(buffer)->history.host_users;
}

bool has_host_owner(const Buffer& buffer) {
  return buffer && Access::shared(buffer)->has_host_owner;
}

void note_foreign_work(const Queue& queue, const Buffer& buffer) {
  Timeline& timeline = Access::state(queue);
  Access::shared(buffer)->history.record(timeline, timeline.number_foreign_work(), true);
}

}  // namespace stoker::runtime
