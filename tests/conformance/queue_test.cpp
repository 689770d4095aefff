#include <pthread.h>

#include <array>
#include <atomic>
#include <future>
#include <thread>

#include "support/conformance.hpp"

namespace {

using namespace std::chrono_literals;

TEST_P(Conformance, OneBufferSharedByTwoQueuesIsOrdered) {
  const sk::Queue other = device.create_queue();
  const sk::Kernel scale = common("scale");
  const sk::Buffer data = upload(ramp(64));
  const sk::Buffer seen = device.allocate(data.size());
  const sk::Buffer delay = upload(ramp(1));
  // Once first, so that no compile hides a missing wait.
  other.launch(scale, {.global = {64}}, seen, data, 1);
  for (int round = 1; round <= 3; ++round) {
    add_one_slowly(queue, data);
    other.launch(scale, {.global = {64}}, seen, data, 2);  // Read after write.
    EXPECT_EQ(download<int>(seen), ramp(64, 2, 2 * round));
  }
  add_one_slowly(other, delay);
  other.launch(scale, {.global = {64}}, seen, data, 1);
  queue.fill(data, 7);  // Write after read.
  EXPECT_EQ(download<int>(seen), ramp(64, 1, 3));
  add_one_slowly(queue, data);
  other.fill(data, 1);  // Write after write.
  EXPECT_EQ(download<int>(data), Ints(64, 1));
}

TEST_P(Conformance, ReadersOnTwoQueuesDoNotWaitForEachOther) {
  const sk::Queue held = device.create_queue();
  const sk::Buffer data = upload(ramp(64));
  const sk::Buffer first = device.allocate(data.size());
  const sk::Buffer second = device.allocate(data.size());
  const sk::HostEvent gate;
  held.launch(common("scale"), {.global = {64}, .wait_for = {gate}}, first, data, 2);
  queue.launch(common("scale"), {.global = {64}}, second, data, 3);
  queue.launch(common("add"), {.global = {0}}, sk::read_only(data), 0);
  queue.event().wait(20s);
  gate.signal();
  EXPECT_EQ(download<int>(first), ramp(64, 2));
  EXPECT_EQ(download<int>(second), ramp(64, 3));
}

TEST_P(Conformance, AHostEventHoldsBackItsQueueAndThoseThatNeedIt) {
  const sk::Queue held = device.create_queue();
  const sk::Queue follower = device.create_queue();
  const sk::Buffer earlier = upload(ramp(64));
  const sk::Buffer data = device.allocate(400'000);
  const sk::HostEvent gate;
  held.launch(common("add"), {.global = {64}}, earlier, 1);
  held.wait_for(gate);
  held.zero(data);
  follower.write(data, ramp(100'000));
  follower.launch(common("add"), {.global = {64}}, data, 5);
  const sk::Event end = follower.event();

  EXPECT_EQ(download<int>(earlier), ramp(64, 1, 1));
  EXPECT_FALSE(gate.done());
  EXPECT_TRUE(fails_with(sk::ErrorCode::timed_out, {"20 ms"}, [&] { end.wait(20ms); }));
  std::thread([&] { gate.signal(); }).join();
  end.wait(std::chrono::nanoseconds::max());
  EXPECT_TRUE(gate.done());
  EXPECT_EQ(download<int>(data.sub(0, 256)), ramp(64, 1, 5));
  EXPECT_EQ(download<int>(data.sub(256, 256)), ramp(64, 1, 64));
}

TEST_P(Conformance, DroppingAHostEventOrItsQueueLosesNoWork) {
  const sk::Buffer data = upload(ramp(64));
  {
    const sk::HostEvent gate;
    device.create_queue().launch(common("add"), {.global = {64}, .wait_for = {gate}}, data, 1);
  }
  EXPECT_EQ(download<int>(data), ramp(64, 1, 1));
}

TEST_P(Conformance, HeldQueuesMayHandOverManyTimes) {
  const std::array queues{device.create_queue(), device.create_queue()};
  const sk::Buffer data = device.allocate(1);
  const sk::HostEvent gate;
  queues[0].wait_for(gate);
  for (int turn = 0; turn < 4000; ++turn) queues.at(turn % 2).set(data, turn % 256);
  // On a stack too small for a call for each.
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 512 * 1024);
  const auto signal = [](void* event) -> void* {
    static_cast<sk::HostEvent*>(event)->signal();
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &small, signal, const_cast<sk::HostEvent*>(&gate)), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&small);
  EXPECT_EQ(download<std::uint8_t>(data)[0], 3999 % 256);
}

TEST_P(Conformance, AnEventOrdersAnotherQueue) {
  const sk::Queue other = device.create_queue();
  add_one_slowly(queue, upload(ramp(1)));
  const sk::Event first = queue.event();
  other.wait_for(first);
  other.barrier();
  const sk::Event second = other.event();
  second.wait();
  EXPECT_TRUE(first.done());
}

TEST_P(Conformance, TimestampsBracketTheWork) {
  const sk::Buffer data = upload(ramp(1));
  add_one_slowly(queue, data);
  queue.wait();
  const auto host_start = std::chrono::steady_clock::now();
  const sk::Event start = queue.event();
  add_one_slowly(queue, data);
  const sk::Event end = queue.event();
  const std::chrono::nanoseconds finish = end.timestamp();
  const std::chrono::nanoseconds elapsed = finish - start.timestamp();
  // No device runs five million dependent steps in under a millisecond.
  EXPECT_GT(elapsed, 1ms);
  EXPECT_LT(elapsed, (std::chrono::steady_clock::now() - host_start) * 1.01);
  EXPECT_EQ(end.timestamp(), finish);
  EXPECT_TRUE(refuses({"host event"}, [] { sk::HostEvent().timestamp(); }));
}

TEST_P(Conformance, ASynchronousQueueReturnsWithItsWorkDone) {
  const sk::Queue synchronous = device.create_queue({.synchronous = true});
  add_one_slowly(queue, upload(ramp(1)));
  const sk::Event before = queue.event();
  synchronous.launch(common("add"), {.global = {64}, .wait_for = {before}}, upload(ramp(64)), 1);
  EXPECT_TRUE(before.done());
}

TEST_P(Conformance, ACopyQueueCopiesInOrderWithKernelsAndRunsNone) {
  const sk::Queue copier = device.create_queue({.copy_only = true});
  const sk::Buffer data = device.allocate(256);
  const sk::Buffer out = device.allocate(256);
  copier.fill(data, 0x01020304);
  add_one_slowly(queue, data);
  copier.copy(out, data);
  copier.zero(out.sub(0, 4));
  Ints expected(64, 0x01020305);
  expected[0] = 0;
  EXPECT_EQ(download<int>(out), expected);
  EXPECT_TRUE(refuses({"copy_only"}, [&] { add_one_slowly(copier, data); }));
  EXPECT_TRUE(refuses({"copy_only"}, [&] { copier.submit(queue.capture([] {})); }));
}

TEST_P(Conformance, CallbacksRunInOrderAfterTheWorkAndMaySubmit) {
  const sk::Buffer data = upload(ramp(4));
  const sk::HostEvent gate;
  Ints order;
  std::promise<Ints> result;
  queue.wait_for(gate);
  for (int index = 0; index < 3; ++index) {
    add_one_slowly(queue, data);
    queue.event().on_complete([&order, index] {
      order.push_back(index);
      throw std::runtime_error("dropped");
    });
  }
  queue.event().on_complete([&] { result.set_value(download<int>(data)); });
  std::future<Ints> future = result.get_future();
  EXPECT_EQ(future.wait_for(10ms), std::future_status::timeout);
  gate.signal();
  ASSERT_EQ(future.wait_for(60s), std::future_status::ready);
  EXPECT_EQ(future.get(), ramp(4, 1, 3));
  EXPECT_EQ(order, ramp(3));
}

TEST_P(Conformance, ThreadsShareKernelsQueuesAndBuffers) {
  constexpr int thread_count = 8;
  constexpr int rounds = 100;
  const sk::Kernel add = common("add");
  const sk::Kernel scale = common("scale");
  const sk::Buffer input = upload(ramp(64));
  std::atomic<int> right{0};
  const auto work = [&](int index) {
    const sk::Queue own = device.create_queue();
    const sk::Buffer data = own.allocate(input.size());
    own.launch(scale, {.global = {64}}, data, input, index);
    for (int round = 0; round < rounds; ++round) {
      const sk::Queue& on = round % 3 == 0 ? queue : own;
      const sk::Buffer temporary = on.allocate(data.size());
      on.copy(temporary, data);
      on.launch(add, {.global = {64}}, temporary, 1);
      own.copy(data, temporary);
    }
    right += download<int>(data) == ramp(64, index, rounds) ? 1 : 0;
  };
  std::vector<std::future<void>> threads(thread_count);
  for (int index = 0; index < thread_count; ++index) {
    threads[index] = std::async(std::launch::async, work, index);
  }
  for (auto& thread : threads) thread.get();
  EXPECT_EQ(right, thread_count);
}

TEST_P(Conformance, AProducerThatNeverWaitsIsHeldBack) {
  const sk::Kernel add = common("add");
  const sk::Buffer data = upload(ramp(64));
  add_one_slowly(queue, data);
  const sk::Event early = queue.event();
  for (int launch = 0; launch < 6000; ++launch) queue.launch(add, {.global = {64}}, data, 1);
  EXPECT_TRUE(early.done());
  EXPECT_EQ(download<int>(data), ramp(64, 1, 6001));
}

}  // namespace
