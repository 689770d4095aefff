#include <array>
#include <thread>

#include "support/conformance.hpp"
#include "support/numbers.hpp"

namespace {

TEST_P(Conformance, AListRefusesToChangeASpecialisedLaunch) {
  const sk::Buffer data = upload(Ints{1, 2});
  const sk::CommandList list = queue.capture(
      [&] { queue.launch(common("add"), {.global = {2}, .specialised = true}, data, 1); });
  EXPECT_TRUE(refuses({"set_argument", "specialised"}, [&] { list.set_argument(0, 1, 5); }));
  EXPECT_TRUE(refuses({"set_grid", "specialised"}, [&] { list.set_grid(0, {1}); }));
  queue.submit(list);
  EXPECT_EQ(download<int>(data), (Ints{2, 3}));
}

TEST_P(Conformance, AListRunsOnlyWhenSubmittedAndAsOftenAsThat) {
  const sk::Buffer data = upload(ramp(64));
  const sk::Buffer copied = device.allocate(data.size());
  const sk::Buffer patterned = device.allocate(120'000);
  const sk::CommandList list = queue.capture([&] {
    queue.launch(common("add"), {.global = {64}}, data, 1);
    queue.copy(copied, data);
    queue.fill(copied.sub(0, 8), -1);
    queue.write(copied.sub(8, 4), Ints{-2});
    queue.fill(patterned, std::array{1, 2, 3});
    queue.prefetch(device.allocate(4, {.kind = sk::MemoryKind::shared}));
  });
  EXPECT_EQ(download<int>(data), ramp(64));
  const sk::Queue other = device.create_queue();
  add_one_slowly(queue, data);  // So that many runs are in flight at once.
  for (const sk::Queue& on : {queue, other, queue, queue, queue, other, queue}) on.submit(list);
  Ints expected = ramp(64, 1, 8);
  expected[0] = expected[1] = -1;
  expected[2] = -2;
  EXPECT_EQ(download<int>(copied), expected);
  EXPECT_EQ(download<int>(patterned.sub(119'988, 12)), ramp(3, 1, 1));
  queue.submit(queue.capture([] {}));
}

TEST_P(Conformance, ScalarsBuffersAndTheGridChangeBetweenReplays) {
  const sk::Buffer first = upload(Ints(128, 0));
  const sk::Buffer second = upload(Ints(128, 0));
  const sk::CommandList list =
      queue.capture([&] { queue.launch(common("add"), {.grid = {0}, .block = {64}}, first, 1); });
  ASSERT_EQ(list.launch_count(), 1U);
  // No submission is waited for, so a change that reached an earlier one would show.
  add_one_slowly(queue, upload(ramp(1)));
  queue.submit(list);
  list.set_grid(0, {1});
  queue.submit(list);
  list.set_argument(0, 1, 10);
  list.set_grid(0, {2});
  queue.submit(list);
  list.set_argument(0, 0, second);
  queue.submit(list);
  Ints expected(64, 11);
  expected.resize(128, 10);
  EXPECT_EQ(download<int>(first), expected);
  EXPECT_EQ(download<int>(second), Ints(128, 10));

  EXPECT_TRUE(refuses({"float32", "int32"}, [&] { list.set_argument(0, 1, 1.0F); }));
  EXPECT_TRUE(refuses({"no argument 2"}, [&] { list.set_argument(0, 2, 1); }));
  EXPECT_TRUE(refuses({"no launch 1"}, [&] { list.set_grid(1, {1}); }));
}

TEST_P(Conformance, AChangeDoesNotReachASubmissionThatIsHeldBack) {
  const sk::Buffer data = upload(ramp(64));
  const sk::HostEvent gate;
  const sk::CommandList list = queue.capture(
      [&] { queue.launch(common("add"), {.global = {64}, .wait_for = {gate}}, data, 1); });
  queue.submit(list);
  list.set_argument(0, 1, 10);
  queue.submit(list);
  EXPECT_FALSE(queue.event().done());
  gate.signal();
  EXPECT_EQ(download<int>(data), ramp(64, 1, 11));
}

TEST_P(Conformance, AListCanBeChangedWhileAnotherThreadWaitsForIt) {
  const sk::Buffer data = upload(ramp(64));
  const sk::HostEvent gate;
  const sk::CommandList list = queue.capture(
      [&] { queue.launch(common("add"), {.global = {64}, .wait_for = {gate}}, data, 1); });
  std::thread waiter([&] { device.create_queue({.synchronous = true}).submit(list); });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  list.set_grid(0, {1});
  gate.signal();
  waiter.join();
  EXPECT_EQ(download<int>(data)[0], 1);
}

TEST_P(Conformance, ReplaceMovesEveryUseOfABuffer) {
  const sk::Buffer first = upload(ramp(64));
  const sk::Buffer second = upload(ramp(64, 5));
  const sk::Buffer out = device.allocate(first.size());
  const sk::CommandList list = queue.capture([&] {
    queue.launch(common("add"), {.global = {64}}, first, 1);
    queue.copy(out.sub(0, 128), first.sub(128, 128));
  });
  list.replace(first, second);
  queue.submit(list);
  EXPECT_EQ(download<int>(first), ramp(64));
  EXPECT_EQ(download<int>(out.sub(0, 128)), ramp(32, 5, 161));

  EXPECT_TRUE(refuses({"does not use"}, [&] { list.replace(first, upload(ramp(64))); }));
  EXPECT_TRUE(refuses({"already uses"}, [&] { list.replace(second, out); }));
  EXPECT_TRUE(refuses({"256", "8"}, [&] { list.replace(second, first.sub(0, 8)); }));
  EXPECT_TRUE(refuses({"part of"}, [&] { list.replace(second.sub(0, 8), first.sub(0, 8)); }));
}

TEST_P(Conformance, AListOwnsItsTemporariesAndReusesThoseDropped) {
  const sk::Buffer data = upload(ramp(64));
  const std::size_t before = device.pool().statistics().used_bytes;
  {
    const sk::CommandList list = queue.capture([&] {
      for (int step = 0; step < 5; ++step) {
        const sk::Buffer temporary = queue.allocate(sk::mib).sub(0, data.size());
        queue.launch(common("scale"), {.global = {64}}, temporary, data, 2);
        queue.copy(data, temporary);
      }
    });
    EXPECT_EQ(device.pool().statistics().used_bytes, before + sk::mib);
    queue.submit(list);
  }
  EXPECT_EQ(download<int>(data), ramp(64, 32));
  EXPECT_EQ(device.pool().statistics().used_bytes, before);
}

TEST_P(Conformance, AnInputMadeInACaptureSharesNoTemporarysMemory) {
  const sk::Buffer data = upload(ramp(64));
  sk::Buffer input;
  const sk::CommandList list = queue.capture([&] {
    {
      const sk::Buffer temporary = queue.allocate(data.size());
      queue.launch(common("scale"), {.global = {64}}, temporary, data, 2);
      queue.copy(data.sub(0, 128), temporary.sub(128, 128));
    }
    input = queue.allocate(data.size());
    queue.copy(data.sub(128, 128), input.sub(0, 128));
  });
  queue.fill(input, 7);
  queue.submit(list);
  Ints expected = ramp(32, 2, 64);
  expected.resize(64, 7);
  EXPECT_EQ(download<int>(data), expected);
  EXPECT_EQ(download<int>(input), Ints(64, 7));
}

TEST_P(Conformance, ACapturedResultCannotBeReadUntilItIsWritten) {
  const sk::Buffer data = upload(ramp(64));
  sk::Buffer result;
  sk::Buffer on_host;
  const auto record = [&] {
    result = queue.allocate(data.size());
    on_host = queue.allocate(data.size(), {.kind = sk::MemoryKind::host});
    queue.copy(result, data);
    queue.copy(on_host, data);
  };
  const sk::CommandList list = queue.capture(record);
  EXPECT_TRUE(refuses({"has not run", "submit"}, [&] { download<int>(result); }));
  EXPECT_TRUE(refuses({"has not run"}, [&] { queue.copy(data, result); }));
  EXPECT_TRUE(refuses({"has not run"}, [&] { on_host.host_span<int>(); }));
  queue.submit(list);
  EXPECT_EQ(download<int>(result), ramp(64));
  EXPECT_EQ(on_host.host_span<int>()[63], 63);

  queue.capture(record);
  queue.zero(result);
  EXPECT_EQ(download<int>(result), Ints(64, 0));
  on_host = {};  // Its next owner owes nothing to the list.
  device.allocate(data.size(), {.kind = sk::MemoryKind::host}).host_span<int>();
}

TEST_P(Conformance, BarriersEventsAndTemporariesOrderAnUnorderedList) {
  const sk::Buffer a = upload(ramp(64));
  const sk::Buffer b = upload(ramp(64));
  const sk::Buffer out = device.allocate(a.size());
  const auto record = [&] {
    add_one_slowly(queue, a);
    add_one_slowly(queue, b);
    queue.barrier();
    queue.launch(common("scale"), {.global = {64}}, a, a, 2);
    add_one_slowly(queue, b);
    queue.wait_for(queue.event());
    add_one_slowly(queue, a);
    queue.barrier({a.sub(0, 128), a.sub(128, 128)});
    queue.launch(common("add"), {.global = {64}}, a, 10);
    const sk::Buffer temporary = queue.allocate(b.size());
    queue.copy(temporary, b);
    add_one_slowly(queue, temporary);
    queue.copy(out, temporary);
  };
  queue.submit(queue.capture(record, {.unordered = true}));
  EXPECT_EQ(download<int>(a), ramp(64, 2, 13));
  EXPECT_EQ(download<int>(out), ramp(64, 1, 3));
}

TEST_P(Conformance, AListCanBeSubmittedInsideAnother) {
  const sk::Buffer data = upload(ramp(64));
  const sk::CommandList inner =
      queue.capture([&] { queue.launch(common("add"), {.global = {64}}, data, 1); });
  queue.submit(queue.capture([&] {
    queue.submit(inner);
    queue.submit(inner);
  }));
  EXPECT_EQ(download<int>(data), ramp(64, 1, 2));
}

TEST_P(Conformance, ACaptureBelongsToItsThreadAndRefusesHostReads) {
  const sk::Queue other = device.create_queue();
  const sk::Buffer data = upload(ramp(64));
  const auto capturing = [&](const std::function<void()>& body) {
    return [&other, body] { other.capture(body); };
  };
  EXPECT_TRUE(refuses({"read", "capture"}, capturing([&] { download<int>(data); })));
  EXPECT_TRUE(refuses({"wait", "capture"}, capturing([&] { other.wait(); })));
  EXPECT_TRUE(refuses({"another queue"}, capturing([&] { queue.zero(data); })));
  EXPECT_TRUE(refuses({"already"}, capturing([&] { other.capture([] {}); })));
  EXPECT_TRUE(refuses({"only orders that list"}, capturing([&] { other.event().done(); })));

  const sk::CommandList list = other.capture([&] {
    EXPECT_TRUE(device.queue() == other);
    std::thread([&] { other.launch(common("add"), {.global = {64}}, data, 1); }).join();
  });
  EXPECT_EQ(list.launch_count(), 0U);
  EXPECT_EQ(download<int>(data), ramp(64, 1, 1));
}

}  // namespace
