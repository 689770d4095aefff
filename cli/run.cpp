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

template <class AnyKernel>
void launch_and_report(const CommonOptions& common, const RunOptions& options,
                       const AnyKernel& kernel, KernelArguments& arguments, RunResult result) {
  const Device device = result.device;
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
  result.timing = {timed_launch(), 1};
  result.outputs = arguments.save();
  // The first launch may also have paid for the driver's own compilation.
  if (repeats) {
    result.timing = time_repeatedly(options.repeat, [&] {
      arguments.restore();
      return timed_launch();
    });
  }

  if (common.json) return print_json(result);
  fmt::print("{} on {}: {} ({})\n", result.kernel, device.id(),
             format_seconds(result.timing.seconds),
             repeats ? fmt::format("median of {}", result.timing.runs) : "the first launch");
  if (result.variant) {
    fmt::print("ran {} with {}\n", signature_of(*result.variant), settings_of(*result.variant));
  }
  for (const auto& [path, array] : result.outputs) {
    fmt::print("wrote {}: {} {}\n", path, name_of(array.dtype()), to_string(array.shape()));
  }
}

void run_triton(const CommonOptions& common, const RunOptions& options) {
  KernelArguments arguments(options.arguments);
  const Device device = chosen_device(common);
  const triton::Kernel kernel =
      triton::load(device, options.file.path, options.kernel,
                   {.constants = options.file.build.macros, .names = options.names});
  arguments.load(kernel);
  launch_and_report(common, options, kernel, arguments,
                    {device, kernel.name(), kernel.select(arguments.values())});
}

}  // namespace

void run_command(const CommonOptions& common, const RunOptions& options) {
  if (triton::is_triton_path(options.file.path)) return run_triton(common, options);
  const Source source = read_source(options.file.path);
  if (!options.names.empty()) refuse("--names is only for a Triton cache");
  KernelArguments arguments(options.arguments);
  const Device device = chosen_device(common);
  const Module module = build_and_warn(device, source, options.file.build);
  const Kernel kernel = options.kernel.empty() ? module.kernel() : module.kernel(options.kernel);
  arguments.load(kernel);
  launch_and_report(common, options, kernel, arguments, {device, kernel.signature().name});
}

}  // namespace stoker::cli
