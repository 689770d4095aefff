#include <unistd.h>

#include <csignal>

#include "kernel_arguments.hpp"

namespace stoker::cli {
namespace {

void exit_after_fault(int /*signal*/) {
  constexpr std::string_view message =
      "stoker: the kernel made an invalid memory access; check the launch's size against the "
      "arrays' shapes, and the kernel's indices\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(1);
}

// A CPU device runs the kernel in this process, so its fault would end it without a word.
void report_faults(const Device& device) {
  if (device.properties().type != DeviceType::cpu) return;
  for (const int fault : {SIGSEGV, SIGBUS}) static_cast<void>(std::signal(fault, exit_after_fault));
}

}  // namespace

void run_command(const CommonOptions& common, const RunOptions& options) {
  const Source source = read_source(options.file.path);
  KernelArguments arguments(options.arguments);
  const Device device = chosen_device(common);
  const Module module = build_and_warn(device, source, options.file.build);
  const Kernel kernel = options.kernel.empty() ? module.kernel() : module.kernel(options.kernel);
  arguments.load(kernel);
  report_faults(device);

  const Launch launch{.grid = options.grid,
                      .global = options.global,
                      .block = options.block,
                      .shared_bytes = options.shared_bytes};
  const auto timed_launch = [&] {
    return time_once(device,
                     [&] { device.queue().launch(kernel, launch, std::span{arguments.values()}); });
  };
  const bool repeats = options.repeat > 0 && arguments.remember();
  Timing timing{timed_launch(), 1};
  const std::vector<SavedArray> outputs = arguments.save();
  // The first launch may also have paid for the driver's own compilation.
  if (repeats) {
    timing = time_repeatedly(options.repeat, [&] {
      arguments.restore();
      return timed_launch();
    });
  }

  if (common.json) return print_json(kernel, timing, outputs);
  fmt::print("{} on {}: {} ({})\n", kernel.signature().name, device.id(),
             format_seconds(timing.seconds),
             repeats ? fmt::format("median of {}", timing.runs) : "the first launch");
  for (const auto& [path, array] : outputs) {
    fmt::print("wrote {}: {} {}\n", path, name_of(array.dtype()), to_string(array.shape()));
  }
}

}  // namespace stoker::cli
