// Only this file sees CLI11.

#include "command_line.hpp"

#include <CLI/CLI.hpp>
#include <sstream>

#include "marked_words.hpp"
#include "numbers.hpp"
#include "shared.hpp"
#include "stoker/trace.hpp"

namespace stoker::cli {
namespace {

constexpr int usage_status = 2;

template <class Target>
CLI::Option* add_words(CLI::App& command, const char* name, Target& target,
                       const std::string& help) {
  return command.add_option(name, target, help)->transform(unmarked)->type_name("");
}

// A value that cannot be read is wrong usage, and is found before any file is.
template <class Read>
CLI::Option* add_value(CLI::App& command, const std::string& name, const std::string& type,
                       const std::string& help, const Read& read) {
  const auto take = [name, read](const std::string& text) {
    try {
      read(unmarked(text));
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return command.add_option_function<std::string>(name, take, help)->type_name(type);
}

// CLI11's own conversion reads 010 as 8, and its ranges let NaN pass.
template <class Number, class Target>
void add_number(CLI::App& command, const char* name, const char* type, Target& target, Number least,
                Number most, const char* help) {
  add_value(command, name, type, help, [=, &target](const std::string& text) {
    target = static_cast<Number>(parse_in_range(text, least, most, std::is_integral_v<Number>));
  });
}

CLI::Option* add_extent(CLI::App& command, const char* name, Extent& extent, const char* help) {
  return add_value(command, name, "X[,Y[,Z]]", help, [&extent](const std::string& text) {
    auto sizes = parse_sizes(text).value_or(std::vector<std::size_t>{});
    if (sizes.empty() || sizes.size() > 3) refuse("'{}' is not X[,Y[,Z]] in whole numbers", text);
    sizes.resize(3, 1);
    extent = {sizes[0], sizes[1], sizes[2]};
  });
}

void add_trace(CLI::App& command, CommonOptions& common, const char* help) {
  command
      .add_option_function<std::string>(
          "--trace", [&common](const std::string& path) { common.trace = path; }, help)
      ->type_name("FILE");
}

CLI::Option* add_report(CLI::App& command, std::optional<std::string>& path, const char* help) {
  return command.add_option("--report", path, help)->type_name("FILE.html");
}

void add_common(CLI::App& command, CommonOptions& common) {
  command
      .add_option("--device", common.device,
                  "Such as cuda:0 or opencl; the default is STOKER_DEVICE, or else the best")
      ->type_name("BACKEND[:INDEX]");
  command.add_flag("--json", common.json, "Print one JSON value");
  add_trace(command, common, "Write a trace that Perfetto opens");
}

void add_kernel_file(CLI::App& command, KernelFile& file) {
  const auto add_repeated = [&](const char* name, const char* type, const char* help, auto take) {
    command.add_option(name)->description(help)->type_name(type)->take_all()->each(take);
  };
  add_words(command, "PATH", file.path,
            "A .cl, .cu, .ptx, .cubin or .spv file, or a Triton cache, entry or bundle")
      ->required();
  add_repeated(
      "--const", "NAME=VALUE",
      "Set a macro or specialisation constant, or choose by a Triton constexpr; may be repeated",
      [&file](const std::string& text) {
        const std::size_t equals = text.find('=');
        if (equals == std::string::npos)
          throw CLI::ValidationError("'" + text + "' is not NAME=VALUE");
        file.build.macros[text.substr(0, equals)] = text.substr(equals + 1);
      });
  add_repeated("-I,--include", "FOLDER", "Search this folder for includes; may be repeated",
               [&file](const std::string& text) { file.build.include_dirs.emplace_back(text); });
}

void add_attribute(CLI::App& command, const Attribute& row, ApplyOptions& apply) {
  const std::string name(row.name);
  const std::string help(row.help);
  const auto keep = [name, &row, &apply](const std::string& text) {
    Options unused;
    row.set(unused, text, [](std::string_view /*path*/) { return Array(); });
    apply.attributes[name] = text;
  };
  if (row.form.empty()) {
    command.add_flag_callback("--" + name, [keep] { keep("true"); }, help);
  } else {
    add_value(command, "--" + name, std::string(row.form), help, keep);
  }
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "stoker " STOKER_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Examples:\n  stoker check\n  stoker apply matmul a.npy b.npy -o c.npy\n"
        "  stoker run scale.cl --global 1024 -- inout:x.npy 0.5\n"
        "  stoker run --help\n\nExit status: 0 for success, 1 for a failure, 2 for wrong usage.");
    add_common(app_, common_);
    add_command("devices", "List the devices, best first, and what to install for more",
                "  stoker devices\n  stoker devices --json", [this] { devices_command(common_); });
    add_command("check", "Check and time add, softmax and matmul",
                "  stoker check\n  stoker check --device opencl:0 --json",
                [this] { check_command(common_); });
    add_apply();
    add_kernel_file(
        add_command("inspect", "List the kernels in a file, with their signatures",
                    "  stoker inspect scale.cl\n  stoker inspect gemm.cu --const TILE=16 --json",
                    [this] { inspect_command(common_, inspected_); }),
        inspected_);
    add_run();
    add_probe();
    add_bench();
    add_compare();
    add_tune();
    add_ze();
  }

  // Nothing if there is a command to execute.
  std::optional<Request> parse(std::vector<std::string> words) {
    try {
      app_.parse(words);
    } catch (const CLI::ParseError& error) {
      std::ostringstream text;
      const int status = app_.exit(error, text, text) == 0 ? 0 : usage_status;
      return Request{.reply = text.str(), .status = status};
    }
    if (action_) return std::nullopt;
    return Request{.reply = app_.help(), .status = usage_status};
  }

  void execute() const {
    std::optional<Trace> trace;  // After a failure, its destructor writes it.
    if (common_.trace) trace.emplace(*common_.trace);
    action_();
    if (trace) trace->finish();
  }

 private:
  // The action runs only once the whole line has been found right.
  CLI::App& add_command(const char* name, const char* summary, const std::string& examples,
                        const std::function<void()>& action) {
    CLI::App& command = *app_.add_subcommand(name, summary);
    command.footer("Examples:\n" + examples)->callback([this, action] { action_ = action; });
    add_common(command, common_);
    return command;
  }

  void add_apply() {
    CLI::App& command =
        add_command("apply", "Apply a built-in operation to .npy files and numbers",
                    "  stoker apply matmul a.npy b.npy -o c.npy\n"
                    "  stoker apply add a.npy -1.5 -o b.npy\n"
                    "  stoker apply softmax a.npy --axis 0 -o p.npy\n"
                    "  stoker apply normal --shape 64x32 --seed 7 --dtype float16 -o w.npy",
                    [this] { apply_command(common_, apply_); });
    std::string names;
    for (const Operation& row : operations())
      names += fmt::format("{}{}", names.empty() ? "" : ", ", row.name);
    add_words(command, "OP", apply_.operation, "One of " + names)->required();
    add_words(command, "INPUT", apply_.inputs, "An .npy file or a number");
    command.add_option("-o,--output", apply_.output, "The file to write")
        ->type_name("OUT.npy")
        ->required();
    for (const Attribute& row : attributes()) add_attribute(command, row, apply_);
  }

  void add_run() {
    CLI::App& command = add_command(
        "run", "Launch and time a kernel of your own",
        "  stoker run scale.cl --global 1024 -- inout:x.npy 0.5\n"
        "  stoker run sum.cl --grid 4 --block 256 -- x.npy out:sums.npy:float32:4 local:1024\n\n"
        "Each ARG is one of:\n"
        "  FILE.npy                   an array to read\n"
        "  out:FILE.npy:DTYPE:SHAPE   an array that starts as zeros and is saved; SHAPE is like "
        "64x32\n"
        "  inout:FILE.npy             an array that is read, and saved again\n"
        "  NUMBER                     typed by the kernel's signature\n"
        "  DTYPE:NUMBER               as in float32:1, where a binary keeps no types\n"
        "  none                       None, for a Triton kernel\n"
        "  local:BYTES                local memory for a __local parameter\n"
        "  bytes:HEX                  a struct or vector by value, in memory order\n\n"
        "Files hold the result of exactly one launch, however many are timed.",
        [this] { run_command(common_, run_); });
    add_kernel_file(command, run_.file);
    add_words(command, "ARG", run_.arguments, "The kernel's arguments, after --");
    command.add_option("--kernel", run_.kernel, "Needed if the file has several")
        ->type_name("NAME");
    command
        .add_option("--names", run_.names, "A cached Triton kernel's parameters, less constexprs")
        ->type_name("A,B,...")
        ->delimiter(',')
        ->allow_extra_args(false);
    CLI::Option* grid = add_extent(command, "--grid", run_.grid, "The number of groups");
    add_extent(command, "--global", run_.global, "The number of work items")->excludes(grid);
    add_extent(command, "--block", run_.block, "Work items in a group");
    add_number(command, "--shared", "BYTES", run_.shared_bytes, 0U, UINT32_MAX,
               "CUDA's dynamic shared memory");
    add_number(command, "--repeat", "N", run_.repeat, 0U, UINT32_MAX,
               "The most launches to time after the first (10)");
    command.add_flag("--cold", run_.cold, "Overwrite the device's cache before each timed launch");
    command.add_flag(
        "--probe", run_.probe,
        "Report cycles and hardware units, for a kernel that includes <stoker/probe.h>");
    add_report(command, run_.report, "Write the probe's timeline as a page")->needs("--probe");
    command.parse_complete_callback([this] {
      // A bundle may have a grid rule.
      if (triton::is_triton_path(run_.file.path)) return;
      if (!run_.grid && !run_.global) throw CLI::RequiredError("--grid or --global");
    });
  }

  void add_probe() {
    CLI::App& command =
        add_command("probe", "Count cycles inside a GEMM, and list the hardware units that run it",
                    "  stoker probe\n  stoker probe --size 2048 --repeat 8 --json",
                    [this] { probe_command(common_, probe_); });
    add_number(command, "--size", "N", probe_.size, 1, INT32_MAX,
               "The side of the matrices (1024)");
    add_number(command, "--repeat", "N", probe_.repeat, 1, INT32_MAX, "Launches to record (4)");
    add_report(command, probe_.report, "Also write a page with a timeline for each unit");
  }

  void add_bench() {
    CLI::App& command =
        add_command("bench", "Time and check built-in operations over a range of sizes",
                    "  stoker bench --report report.html\n  stoker bench sum exp --dtype float16 "
                    "--csv rows.csv\n"
                    "  stoker bench matmul --shape 4096x64x4096 --json > new.json",
                    [this] { bench_command(common_, bench_); });
    add_words(command, "OP", bench_.operations,
              "Any that `stoker apply --help` lists; the default is add, softmax and matmul");
    const auto add_shape = [this](const std::string& text) {
      const auto sizes = parse_sizes(text).value_or(std::vector<std::size_t>{});
      if (sizes.empty() || sizes.size() > max_rank || std::ranges::min(sizes) == 0)
        throw CLI::ValidationError("'" + text + "' is not sizes of 1 or more, such as 4096x64");
      bench_.shapes.emplace_back(sizes);
    };
    CLI::Option* shape = command.add_option("--shape")->type_name("S")->take_all()->each(add_shape);
    shape->description("Such as 4096x64, or MxKxN for matmul; may be repeated");
    add_value(command, "--dtype", "T", "Of the inputs (float32)",
              [this](const std::string& text) { bench_.dtype = parse_dtype(text); });
    command.add_flag("--full", bench_.full, "Every power of two, or every step of 128")
        ->excludes(shape);
    command.add_flag("--warm", bench_.warm, "Leave the cache as the run before left it");
    add_number(command, "--rounds", "N", bench_.rounds, 1U, 1000U,
               "How often each row is measured (7 or more)");
    add_number(command, "--seconds", "N", bench_.seconds, 0.0, 1e6,
               "Thin the sizes to finish in this time (120, or none with --full or --shape); "
               "0 is none");
    command.add_option("--csv", bench_.csv, "Also write the rows as CSV")->type_name("FILE");
    add_report(command, bench_.report, "Also write a page with charts");
  }

  void add_compare() {
    CLI::App& command =
        add_command("compare", "Tell change from noise in two runs of bench; fail on a regression",
                    "  stoker bench --json > new.json && stoker compare old.json new.json",
                    [this] { compare_command(common_, compare_); });
    add_words(command, "OLD", compare_.old_path, "From `stoker bench --json`")->required();
    add_words(command, "NEW", compare_.new_path, "The same, of the build to judge")->required();
    add_number(command, "--threshold", "PERCENT", compare_.threshold_percent, 0.0, 1000.0,
               "The least change that counts (5)");
    command.add_flag("--force", compare_.force, "Allow runs of different devices or cache modes");
  }

  void add_tune() {
    CLI::App& command = add_command(
        "tune", "Search for the kernel parameters that suit a device, and store them",
        "  stoker tune\n  stoker tune matmul softmax --device opencl:1\n  stoker tune --show",
        [this] { tune_command(common_, tune_); });
    CLI::Option* names =
        add_words(command, "OP", tune_.operations,
                  "Such as add, sum, softmax, transpose or matmul; the default is all");
    CLI::Option* show =
        command.add_flag("--show", tune_.show, "Only list what is stored")->excludes(names);
    command.add_flag("--reset", tune_.reset, "Only remove what is stored")->excludes(names, show);
  }

  void add_ze() {
    CLI::App& command =
        *app_.add_subcommand("ze", "Run a Level Zero program with our driver over OpenCL added");
    command.footer(
        "Examples:\n  stoker ze ./my_program --size 4\n"
        "  STOKER_ZE_STRICT=1 stoker ze stoker check --device level_zero");
    command.callback([this] { action_ = [this] { ze_command(common_, program_); }; });
    add_trace(command, common_, "Set STOKER_TRACE, for a program that uses Stoker");
    add_words(command, "PROGRAM", program_, "The program and its arguments")->required();
  }

  CLI::App app_{"Runs compute kernels on any device.", "stoker"};
  std::function<void()> action_;
  CommonOptions common_;
  ApplyOptions apply_;
  KernelFile inspected_;
  RunOptions run_;
  ProbeCommandOptions probe_;
  std::vector<std::string> program_;
  BenchOptions bench_;
  CompareOptions compare_;
  TuneCommandOptions tune_;
};

}  // namespace

Request parse_command_line(std::span<const std::string_view> words) {
  const auto line = std::make_shared<CommandLine>();
  if (std::optional<Request> reply = line->parse(marked_words(words))) return std::move(*reply);
  return {.work = [line] { line->execute(); }};
}

}  // namespace stoker::cli
