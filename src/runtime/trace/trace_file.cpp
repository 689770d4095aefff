#include "runtime/trace/trace_file.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "formats/json_value.hpp"
#include "runtime/device_state.hpp"

namespace stoker::runtime {
namespace {

std::string as_microseconds(std::int64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

// Each device is a "process" of the viewer's, and each of its queues a "thread".
class TraceWriter {
 public:
  TraceWriter(OutputFile& file, std::int64_t origin) : file_(file), origin_(origin) {}

  void write(const Span& span) {
    const auto [process, thread] = introduce(span);
    std::string link;
    if (span.link != 0) {
      link = fmt::format(R"(,"bind_id":"{:#x}","flow_{}":true)", span.link,
                         span.device == nullptr ? "out" : "in");
    }
    event(fmt::format(R"("ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{},"dur":{}{},)"
                      R"("args":{{{}}})",
                      formats::json_string(span.name), span.category, process, thread,
                      as_microseconds(span.start - origin_), as_microseconds(span.end - span.start),
                      link, span.details));
  }

 private:
  void event(const std::string& members) {
    file_.write(fmt::format("{}\n{{{}}}", std::exchange(separator_, ","), members));
  }

  // Viewers take processes and threads from one range of numbers, as Linux does.
  std::pair<std::size_t, std::size_t> introduce(const Span& span) {
    const DeviceState* device = span.device;
    Process& process = processes_[device];
    const auto name = [&](const char* what, std::size_t thread, const std::string& text) {
      event(fmt::format(R"("ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}})", what,
                        process.number, thread, formats::json_string(text)));
    };
    if (process.number == 0) {
      process.number = ++last_number_;
      name("process", process.number,
           device ? device->id() + " " + device->properties().name : "host");
    }
    std::size_t& thread = process.threads[span.track];
    if (thread == 0) {
      thread = ++last_number_;
      name("thread", thread,
           fmt::format("{} {}", device ? "queue" : "thread", process.threads.size()));
    }
    return {process.number, thread};
  }

  struct Process {
    std::size_t number = 0;
    std::map<std::uint64_t, std::size_t> threads;
  };

  OutputFile& file_;
  std::int64_t origin_;
  const char* separator_ = "";
  std::map<const DeviceState*, Process> processes_;
  std::size_t last_number_ = 0;
};

}  // namespace

void write_trace(OutputFile& file, const std::vector<Span>& spans, std::int64_t origin,
                 std::size_t dropped) {
  TraceWriter writer(file, origin);
  file.write(fmt::format(
      R"({{"displayTimeUnit":"ns","otherData":{{"dropped_spans":{}}},"traceEvents":[)", dropped));
  for (const Span& span : spans) writer.write(span);
  file.write("\n]}\n");
  file.commit();
}

}  // namespace stoker::runtime
