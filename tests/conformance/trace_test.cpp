// tests/cli/test_trace.py reads whole traces as JSON.

#include <thread>

#include "support/conformance.hpp"

namespace {

std::size_t count_spans(const std::filesystem::path& trace, const std::string& name) {
  const std::string text = sk::read_file(trace, 1 << 24);
  const std::string wanted = R"("ph":"X","name":")" + name + '"';
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(wanted, at)) != std::string::npos; ++at) ++count;
  return count;
}

TEST_P(Conformance, ATraceHasTheWorkOfEveryQueueAndThreadInItsScope) {
  const TemporaryFolder folder;
  const sk::Buffer data = upload(ramp(4));
  const sk::Kernel add = common("add");
  const auto launch_on = [&](const sk::Queue& on) { on.launch(add, {.global = {4}}, data, 1); };
  const sk::CommandList list = queue.capture([&] { launch_on(queue); });
  launch_on(queue);
  {
    const sk::Trace outer(folder.path() / "outer");
    std::thread([&] { launch_on(device.create_queue()); }).join();
    const sk::HostEvent gate;
    queue.wait_for(gate);
    launch_on(queue);
    gate.signal();
    const sk::Trace inner(folder.path() / "inner");
    const sk::TraceSpan span("a \"step\"\n\xff é");
    queue.submit(list);
    add_one_slowly(queue, data);  // Still running when the traces end.
  }
  launch_on(queue);
  EXPECT_EQ(download<int>(data), ramp(4, 1, 6));
  EXPECT_EQ(count_spans(folder.path() / "outer", "add"), 2U);
  EXPECT_EQ(count_spans(folder.path() / "inner", "add"), 0U);
  for (const char* file : {"outer", "inner"}) {
    for (const char* name : {"command list", "slow_add", "a \\\"step\\\"\\n\ufffd é"})
      EXPECT_EQ(count_spans(folder.path() / file, name), 1U) << file << ": " << name;
  }
}

TEST_P(Conformance, AFullTraceKeepsItsLatestSpans) {
  const TemporaryFolder folder;
  const auto path = folder.path() / "trace";
  sk::Trace trace(path, {.max_spans = 10});
  for (int index = 0; index < 1000; ++index) const sk::TraceSpan span(index < 993 ? "old" : "new");
  trace.finish();
  EXPECT_EQ(count_spans(path, "old"), 3U);
  EXPECT_EQ(count_spans(path, "new"), 7U);
  EXPECT_TRUE(sk::read_file(path, 1 << 20).find(R"("dropped_spans":990)") != std::string::npos);
  EXPECT_TRUE(refuses({"max_spans"}, [&] { const sk::Trace none(path, {.max_spans = 0}); }));
}

}  // namespace
