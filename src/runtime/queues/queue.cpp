#include "stoker/queue.hpp"

#include "runtime/access.hpp"
#include "runtime/device_state.hpp"
#include "runtime/lists/capture.hpp"
#include "runtime/lists/list_state.hpp"
#include "runtime/queues/submit.hpp"
#include "runtime/queues/timeline.hpp"
#include "runtime/trace/trace.hpp"
#include "support/error.hpp"

namespace stoker {

using runtime::Access;
using runtime::Capture;

Device Queue::device() const { return Access::device(timeline_->device()); }

void* Queue::native() const { return timeline_->native(); }

Buffer Queue::allocate(std::size_t size, const AllocationOptions& options) const {
  if (Capture* capture = Capture::on(*timeline_)) return capture->allocate(size, options);
  return timeline_->device().pool(options.kind).allocate(size, options, timeline_.get());
}

void Queue::prefetch(const Buffer& buffer, Location to) const {
  check_buffer_on(timeline_->device(), buffer, "prefetch");
  if (buffer.kind() != MemoryKind::shared || buffer.size() == 0) return;
  runtime::Command command{.work = {backend::Prefetch{to}}};
  // OpenCL forbids moving a buffer while another queue reads it.
  command.add(buffer, !buffer.is_read_only());
  runtime::submit(*timeline_, command);
}

void Queue::barrier() const {
  if (Capture* capture = Capture::on(*timeline_)) capture->barrier();
}

void Queue::barrier(const std::vector<Buffer>& ranges) const {
  for (const Buffer& range : ranges) check_buffer_on(timeline_->device(), range, "barrier");
  if (Capture* capture = Capture::on(*timeline_)) capture->barrier(ranges);
}

Event Queue::event() const {
  const Capture* capture = Capture::on(*timeline_);
  return Access::handle<Event>(capture != nullptr ? capture->event() : timeline_->event());
}

void Queue::wait_for(const Event& event) const {
  if (Capture* capture = Capture::on(*timeline_)) return capture->wait_for(Access::shared(event));
  check_not_captured(Access::state(event));
  timeline_->wait_for(Access::shared(event));
}

void Queue::wait() const {
  runtime::check_not_capturing("wait");
  timeline_->wait();
}

CommandList Queue::capture(const std::function<void()>& record,
                           const CaptureOptions& options) const {
  const runtime::HostSpan span("call", "capture");
  runtime::Recording recording;
  {
    Capture capture(*this, options);
    record();
    recording = capture.finish();
  }
  return Access::handle<CommandList>(
      std::make_shared<runtime::ListState>(timeline_->device(), std::move(recording)));
}

void Queue::submit(const CommandList& list) const {
  check_runs_kernels(*timeline_, "submit");
  Access::state(list).submit(*timeline_);
}

}  // namespace stoker
