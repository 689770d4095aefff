// Launching the user's kernels.

#include "launching.hpp"

#include <stoker/number_argument.hpp>
#include <stoker/timestamps.hpp>
#include <stoker/triton.hpp>

#include "exchange.hpp"

namespace stoker::python {

namespace {

Extent to_extent(nb::handle value) {
  if (value.is_none()) return {};
  std::vector<std::int64_t> sizes = to_integers(value);
  if (sizes.empty() || sizes.size() > 3 || std::ranges::min(sizes) < 0) {
    throw Error(ErrorCode::bad_input,
                "Launch: " + to_text(value) + " is not one to three sizes, none of them negative");
  }
  sizes.resize(3, 1);
  return {sizes[0], sizes[1], sizes[2]};
}

void make_launch(Launch* self, Sizes grid, Sizes global, Sizes block, std::size_t shared_bytes,
                 Sizes cluster, bool cooperative, bool dependent, std::vector<Event> wait_for,
                 Like<"collections.abc.Iterable[stoker.typing.ArgumentLike]"> indirect,
                 const std::optional<Buffer>& timestamps) {
  Launch launch{to_extent(grid),    to_extent(global), to_extent(block), shared_bytes,
                to_extent(cluster), cooperative,       dependent,        std::move(wait_for)};
  for (const nb::handle memory : indirect) launch.indirect.push_back(to_argument(memory, {}));
  launch.timestamps = timestamps.value_or(Buffer{});
  new (self) Launch(std::move(launch));
}

void launch_kernel(const Queue& queue, nb::handle kernel, const Launch& launch,
                   const nb::args& values) {
  if (const auto* plain = instance<Kernel>(kernel)) {
    const std::vector<Argument> arguments =
        to_arguments(values, queue.device(), &plain->signature());
    return unlocked([&] { queue.launch(*plain, launch, arguments); });
  }
  const auto* const compiled = instance<triton::Kernel>(kernel);
  if (compiled == nullptr) refuse_type("launch", "a Kernel or a triton.Kernel", kernel);
  const std::vector<Argument> arguments = to_arguments(values, queue.device());
  unlocked([&] { queue.launch(*compiled, launch, arguments); });
}

}  // namespace

Argument to_argument(nb::handle value, const std::optional<Device>& device,
                     const Parameter* parameter) {
  if (const auto* array = instance<Array>(value)) return *array;
  if (const std::optional<Scalar> number = to_scalar(value)) {
    return number_argument(*number, parameter != nullptr ? *parameter : Parameter{});
  }
  if (value.is_none()) return nullptr;
  if (const auto* buffer = instance<Buffer>(value)) return *buffer;
  if (const auto* argument = instance<Argument>(value)) return *argument;
  if (const auto* local = instance<Local>(value)) return *local;
  if (nb::hasattr(value, "__dlpack__")) return to_shared_array("launch", value, device);
  if (is_numpy_scalar(value) && !nb::isinstance(value, numpy().attr("flexible"))) {
    const DType dtype = to_dtype(value.attr("dtype"));
    return Argument::from_bytes(HostBytes(value.attr("tobytes")(), PyBUF_SIMPLE).span(), dtype);
  }
  if (PyObject_CheckBuffer(value.ptr()) == 0) {
    refuse_type("launch", "arrays, buffers, numbers, bytes, Local and None", value);
  }
  return Argument::from_bytes(HostBytes(value, PyBUF_SIMPLE).span());
}

std::vector<Argument> to_arguments(const nb::args& values, const Device& device,
                                   const Signature* signature) {
  const bool is_typed = signature != nullptr && signature->parameters.size() == values.size();
  std::vector<Argument> arguments;
  arguments.reserve(values.size());
  for (const nb::handle value : values) {
    arguments.push_back(
        to_argument(value, device, is_typed ? &signature->parameters[arguments.size()] : nullptr));
  }
  return arguments;
}

void bind_launching(nb::module_& module) {
  nb::class_<Argument>(module, "Argument", nb::is_final(),
                       "A kernel argument, as read_only() and triton.descriptor() make.")
      .def_static(
          "pointer",
          [](std::uintptr_t address) { return Argument(reinterpret_cast<void*>(address)); },
          "address"_a, "An address that the device can reach.");
  nb::class_<Local>(module, "Local", nb::is_final(), "Local memory for a `__local` pointer.")
      .def(nb::init<std::size_t>(), "size"_a)
      .def_ro("size", &Local::size);
  module.def(
      "read_only", [](ArgumentLike memory) { return read_only(to_argument(memory, {})); },
      "memory"_a, "Promises that the kernel does not write to it, as a `const` parameter does.");

  nb::class_<Launch>(module, "Launch",
                     "How to run a kernel: `grid` groups, or `global_` work items.")
      .def("__init__", make_launch, nb::kw_only(), "grid"_a = nb::none(), "global_"_a = nb::none(),
           "block"_a = nb::none(), "shared_bytes"_a = 0, "cluster"_a = nb::none(),
           "cooperative"_a = false, "dependent"_a = false, "wait_for"_a = nb::tuple(),
           "indirect"_a = nb::tuple(), "timestamps"_a = nb::none());
  bound_class<Queue>().def(
      "launch", launch_kernel,
      nb::sig("def launch(self, kernel: Kernel | stoker.triton.Kernel, launch: Launch, /, "
              "*arguments: stoker.typing.ArgumentLike) -> None"),
      "Checks the arguments against the kernel's signature and queues it.");
  bound_class<CommandList>()
      .def(
          "set_argument",
          [](const CommandList& self, std::size_t launch, std::size_t index, ArgumentLike value) {
            const Parameter parameter = unlocked([&] { return self.parameter(launch, index); });
            const Argument argument = to_argument(value, {}, &parameter);
            unlocked([&] { self.set_argument(launch, index, argument); });
          },
          "launch"_a, "index"_a, "value"_a.none(), "Changes one argument of one launch.")
      .def(
          "set_grid",
          [](const CommandList& self, std::size_t launch, Sizes grid) {
            unlocked([&, groups = to_extent(grid)] { self.set_grid(launch, groups); });
          },
          "launch"_a, "grid"_a, "Changes the number of groups of one launch.");

  module.attr("timestamps_size") = timestamps_size;
  nb::class_<KernelTimes>(module, "KernelTimes", "When a kernel ran, in nanoseconds.")
      .def_prop_ro("start", [](const KernelTimes& self) { return self.start.count(); })
      .def_prop_ro("global_", [](const KernelTimes& self) { return self.global.count(); })
      .def_prop_ro("context", [](const KernelTimes& self) { return self.context.count(); });
  module.def("read_timestamps", &read_timestamps, "records"_a, without_gil,
             "Waits for the launches that write to `records`, and converts each record.");
}

}  // namespace stoker::python
