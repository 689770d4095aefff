#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <utility>

#include "kernel_arguments.hpp"
#include "stoker/report.hpp"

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

Launch launch_of(const RunOptions& options) {
  return {.grid = options.grid,
          .global = options.global,
          .block = options.block,
          .shared_bytes = options.shared_bytes};
}

/// Calls `build`, and adds the time that it takes to `seconds`.
template <class Build>
auto timed_build(double& seconds, Build build) {
  const auto start = std::chrono::steady_clock::now();
  auto built = build();
  seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return built;
}

/// Saves the outputs of the first launch. Returns whether there were more.
bool time_launches(const RunOptions& options, const std::function<void()>& launch,
                   KernelArguments& arguments, RunResult& result) {
  report_faults(result.device);
  const bool repeats = options.repeat > 0 && arguments.remember();
  Timer timer(result.device, {.cache = options.cold ? Cache::cold : Cache::warm,
                              .min_samples = 1,
                              .max_samples = repeats ? options.repeat : 0,
                              .host_time = false});
  const double building = result.timing.compile_seconds;
  result.timing = timer.measure({.run = launch,
                                 .prepare = [&] { arguments.restore(); },
                                 .after_first_run = [&] { result.outputs = arguments.save(); }});
  result.timing.compile_seconds += building;
  return repeats;
}

/// Leaves the arguments as they were.
ProbeResult probe_launches(const RunOptions& options, const Kernel& kernel,
                           KernelArguments& arguments) {
  report_faults(kernel.device());
  if (!arguments.remember())
    refuse("--probe: {} has no room for a copy of the writable inputs", kernel.device().id());
  const auto restore = [&] { arguments.restore(); };
  ProbeResult result =
      probe(kernel.device().queue(), kernel, launch_of(options), arguments.values(),
            {.repeats = std::clamp(options.repeat, 1U, 4U), .prepare = restore});
  restore();
  return result;
}

void print_timing(const RunResult& result, bool repeated) {
  const Timing& timing = result.timing;
  fmt::print("{} on {}: {} ({})\n", result.kernel, result.device.id(),
             format_seconds(timing.device.median),
             repeated ? fmt::format("median of {}, spread {:.1f}%", timing.device.seconds.size(),
                                    100 * timing.device.spread)
                      : "the first launch");
  fmt::print("built in {}; first launch {}\n", format_seconds(timing.compile_seconds),
             format_seconds(timing.first_run_seconds));
  for (const std::string& reason : timing.throttling)
    fmt::print("throttled ({}), to {} MHz at the lowest\n", reason, timing.clock_mhz);
}

void report_run(const CommonOptions& common, const RunResult& result, bool repeated) {
  if (common.json) return print_json(result);
  print_timing(result, repeated);
  if (result.variant) {
    fmt::print("ran {} with {}\n", signature_of(*result.variant), settings_of(*result.variant));
  }
  for (const auto& [path, array] : result.outputs) {
    fmt::print("wrote {}: {} {}\n", path, name_of(array.dtype()), to_string(array.shape()));
  }
  if (result.probe) fmt::print("\nwith the probe on, {}\n", to_string(*result.probe));
}

void run_triton(const CommonOptions& common, const RunOptions& options) {
  if (options.probe)
    refuse("--probe needs a kernel that includes <stoker/probe.h>, which Triton's cannot");
  KernelArguments arguments(options.arguments);
  RunResult result{chosen_device(common)};
  const triton::Kernel kernel = timed_build(result.timing.compile_seconds, [&] {
    return triton::load(result.device, options.file.path, options.kernel,
                        {.constants = options.file.build.macros, .names = options.names});
  });
  arguments.load(kernel);
  result.kernel = kernel.name();
  result.variant = kernel.select(arguments.values());
  const auto launch = [&] {
    result.device.queue().launch(kernel, launch_of(options), std::span{arguments.values()});
  };
  const bool repeats = time_launches(options, launch, arguments, result);
  report_run(common, result, repeats);
}

}  // namespace

void run_command(const CommonOptions& common, const RunOptions& options) {
  const std::optional<bench::ReportFile> report(options.report);
  if (triton::is_triton_path(options.file.path)) return run_triton(common, options);
  const Source source = read_source(options.file.path);
  if (!options.names.empty()) refuse("--names is only for a Triton cache");
  KernelArguments arguments(options.arguments);
  RunResult result{chosen_device(common)};
  const Queue queue = result.device.queue();
  const Kernel kernel = timed_build(result.timing.compile_seconds, [&] {
    const Module module = build_and_warn(result.device, source, options.file.build);
    return options.kernel.empty() ? module.kernel() : module.kernel(options.kernel);
  });
  result.kernel = kernel.signature().name;
  const bool instrumented = takes_probe(kernel.signature());
  if (options.probe && !instrumented) {
    refuse(
        "--probe: the last parameter of {} is not STOKER_PROBE; include <stoker/probe.h> and add "
        "it",
        to_string(kernel.signature()));
  }
  arguments.load(kernel, instrumented);

  // The probe comes first, so that no file changes if it is refused. Timed launches leave it off.
  if (options.probe) result.probe = probe_launches(options, kernel, arguments);
  std::vector<Argument> values = arguments.values();
  if (instrumented) values.emplace_back(nullptr);
  const auto launch = [&] {
    queue.launch(kernel, launch_of(options), std::span{std::as_const(values)});
  };
  const bool repeats = time_launches(options, launch, arguments, result);
  if (report) report->write(bench::to_html(*result.probe));
  report_run(common, result, repeats);
}

}  // namespace stoker::cli
