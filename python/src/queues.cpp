// Queues, events and capture. kernels.cpp adds what takes a kernel's arguments.

#include <cmath>

#include "exchange.hpp"

STOKER_NAMED_ENUM(Location, "'device', 'host'");

namespace stoker::python {

namespace {

using Callable = Like<"collections.abc.Callable[[], object]">;
using Bytes = Like<"stoker.typing.Bytes">;

void wait_for_event(const Event& event, std::optional<double> timeout) {
  constexpr double longest = 1e9;
  if (!timeout) return event.wait();
  if (std::isnan(*timeout)) throw Error(ErrorCode::bad_input, "wait: the timeout is NaN");
  const std::chrono::duration<double> seconds(std::clamp(*timeout, 0.0, longest));
  event.wait(std::chrono::duration_cast<std::chrono::nanoseconds>(seconds));
}

void bind_events(nb::module_& module) {
  nb::class_<Event>(module, "Event", "A point in a queue, done when all the work before it is.")
      .def("done", &Event::done, without_gil, "Whether it is done. It does not wait.")
      .def("wait", wait_for_event, "timeout"_a = nb::none(), without_gil,
           "Waits, or raises TimeoutError after `timeout` seconds.")
      .def(
          "timestamp", [](const Event& self) { return self.timestamp().count(); }, without_gil,
          "Waits, and gives its time in nanoseconds on the device's clock.")
      .def(
          "on_complete",
          [](const Event& self, nb::typed<nb::callable, nb::object()> callback) {
            std::function<void()> task = callback_for(std::move(callback));
            unlocked([&] { self.on_complete(std::move(task)); });
          },
          "callback"_a, "Calls `callback()` on Stoker's thread once the event is done.");
  nb::class_<HostEvent, Event>(module, "HostEvent",
                               "An event that the host signals. Dropping it signals it too.")
      .def(nb::init<>())
      .def("signal", &HostEvent::signal, without_gil, "Releases the work that waits for it.");
}

void bind_transfers(nb::class_<Queue>& queue) {
  queue
      .def("copy", &Queue::copy, "to"_a, "source"_a, without_gil,
           "Copies between buffers of one size, which may overlap.")
      .def(
          "write",
          [](const Queue& self, const Buffer& to, Bytes source) {
            const HostBytes host(source, PyBUF_SIMPLE);
            unlocked([&] { self.write(to, host.span()); });
          },
          "to"_a, "source"_a, "Copies from host memory, which may be reused on return.")
      .def(
          "read",
          [](const Queue& self, Bytes to, const Buffer& source) {
            const HostBytes host(to, PyBUF_WRITABLE);
            unlocked([&] { self.read(host.span(), source); });
          },
          "to"_a, "source"_a, "Copies to host memory, and waits.")
      .def(
          "fill_bytes",
          [](const Queue& self, const Buffer& buffer, Bytes pattern) {
            const HostBytes host(pattern, PyBUF_SIMPLE);
            unlocked([&] { self.fill_bytes(buffer, host.span()); });
          },
          "buffer"_a, "pattern"_a, "Repeats a pattern whose size divides the buffer's.")
      .def("set", &Queue::set, "buffer"_a, "byte"_a, without_gil, "Sets every byte.")
      .def("zero", &Queue::zero, "buffer"_a, without_gil, "Clears every byte.")
      .def("prefetch", &Queue::prefetch, "buffer"_a, "to"_a = Location::device, without_gil,
           "A hint to move shared memory ahead of its use.");
}

}  // namespace

void bind_queues(nb::module_& module) {
  bind_events(module);
  nb::class_<CommandList>(module, "CommandList", "Recorded work, which can run again and again.")
      .def_prop_ro("launch_count", &CommandList::launch_count)
      .def("replace", &CommandList::replace, "old"_a, "new"_a, without_gil,
           "Makes every command that uses the buffer `old` use `new`.");

  nb::class_<Queue> queue(module, "Queue", nb::is_final(),
                          "Runs work on one device in order. Calls return without waiting.");
  queue.def_prop_ro("device", &Queue::device)
      .def_prop_ro(
          "native",
          [](const Queue& self) { return reinterpret_cast<std::uintptr_t>(self.native()); },
          "The `CUstream`, `cl_command_queue` or immediate command list.")
      .def(
          "allocate",
          [](const Queue& self, std::size_t size, MemoryKind kind) {
            return self.allocate(size, {.kind = kind});
          },
          "size"_a, nb::kw_only(), "kind"_a = MemoryKind::device, without_gil,
          "Uninitialised memory, which earlier work on this queue may still be using.")
      .def(
          "barrier",
          [](const Queue& self, const std::optional<std::vector<Buffer>>& ranges) {
            ranges ? self.barrier(*ranges) : self.barrier();
          },
          "ranges"_a = nb::none(), without_gil, "Orders the commands of an unordered capture.")
      .def("event", &Queue::event, without_gil, "An event that is done when all work so far is.")
      .def("wait_for", &Queue::wait_for, "event"_a, without_gil,
           "Later work waits for the event; the host does not.")
      .def("wait", &Queue::wait, without_gil, "Waits for all work so far, and raises its errors.")
      .def(
          "capture",
          [](const Queue& self, Callable record, bool unordered) {
            if (PyCallable_Check(record.ptr()) == 0) refuse_type("capture", "a function", record);
            return unlocked([&] { return self.capture(locking(record), {unordered}); });
          },
          "record"_a, nb::kw_only(), "unordered"_a = false,
          "Records, without running them, the launches, copies and operations of `record()`.")
      .def("submit", &Queue::submit, "commands"_a, without_gil, "Runs a captured list.")
      .def(
          "__eq__",
          [](const Queue& self, nb::handle other) {
            const auto* const given = instance<Queue>(other);
            return given != nullptr && *given == self;
          },
          nb::arg().none())
      .def("__hash__", [](const Queue& self) { return std::hash<void*>{}(self.native()); });
  bind_transfers(queue);
}

}  // namespace stoker::python
