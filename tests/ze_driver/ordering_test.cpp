#include <chrono>
#include <thread>

#include "fixture.hpp"

namespace {

using namespace std::chrono_literals;

TEST_F(ZeDriver, AListWaitsForTheHostAgainOnEachExecution) {
  const auto count = shared<int>(1);
  ze_kernel_handle_t add = kernel("add");
  set_arguments(add, count.data(), 1);
  ze_event_handle_t go = event();
  ze_command_list_handle_t commands = list();
  EXPECT_OK(zeCommandListAppendWaitOnEvents(commands, 1, &go));
  launch(commands, add);
  EXPECT_OK(zeCommandListAppendEventReset(commands, go));
  EXPECT_OK(zeCommandListClose(commands));
  ze_command_queue_handle_t target = queue();
  ze_fence_handle_t done = fence(target);
  for (int round = 0; round < 3; ++round) {
    EXPECT_OK(zeCommandQueueExecuteCommandLists(target, 1, &commands, done));
    EXPECT_EQ(zeFenceHostSynchronize(done, 1'000'000), ZE_RESULT_NOT_READY);
    EXPECT_EQ(zeCommandQueueSynchronize(target, 0), ZE_RESULT_NOT_READY);
    EXPECT_EQ(count[0], round);
    EXPECT_OK(zeEventHostSignal(go));
    EXPECT_OK(zeFenceHostSynchronize(done, forever));
    EXPECT_EQ(count[0], round + 1);
    if (round != 1) continue;
    EXPECT_OK(zeFenceReset(done));
    EXPECT_EQ(zeFenceQueryStatus(done), ZE_RESULT_NOT_READY);
  }
}

TEST_F(ZeDriver, AWaitMayBeSubmittedBeforeItsSignal) {
  const auto values = shared<int>(2);
  ze_event_handle_t written = event();
  ze_command_list_handle_t reader = immediate_list();
  EXPECT_OK(zeCommandListAppendMemoryCopy(reader, &values[1], values.data(), sizeof(int), nullptr,
                                          1, &written));
  const int value = 9;
  EXPECT_OK(zeCommandListAppendMemoryFill(immediate_list(), values.data(), &value, sizeof value,
                                          sizeof value, written, 0, nullptr));
  finish(reader);
  EXPECT_EQ(values[1], value);
}

TEST_F(ZeDriver, ATimeOutIsNeverCutShort) {
  const auto start = std::chrono::steady_clock::now();
  EXPECT_EQ(zeEventHostSynchronize(event(), 5'000'000), ZE_RESULT_NOT_READY);
  EXPECT_GE(std::chrono::steady_clock::now() - start, 5ms);
}

TEST_F(ZeDriver, ThreadsShareAKernel) {
  constexpr int rounds = 200;
  const auto counts = shared<int>(4);
  ze_kernel_handle_t add = kernel("add");
  std::vector<std::pair<ze_command_queue_handle_t, ze_command_list_handle_t>> work;
  for (int& count : counts) {
    work.emplace_back(queue(), list());
    set_arguments(add, &count, static_cast<int>(work.size()));
    for (int round = 0; round < rounds; ++round) {
      launch(work.back().second, add);
      EXPECT_OK(zeCommandListAppendBarrier(work.back().second, nullptr, 0, nullptr));
    }
    EXPECT_OK(zeCommandListClose(work.back().second));
  }
  for (auto& [target, commands] : work) {
    EXPECT_OK(zeCommandQueueExecuteCommandLists(target, 1, &commands, nullptr));
  }
  for (const auto& entry : work) EXPECT_OK(zeCommandQueueSynchronize(entry.first, forever));
  EXPECT_EQ(std::vector(counts.begin(), counts.end()), (std::vector{200, 400, 600, 800}));
}

TEST_F(ZeDriver, TimestampsLieInOrderAndAgreeWithTheList) {
  const auto marks = shared<std::uint64_t>(2);
  const auto queried = shared<ze_kernel_timestamp_result_t>(1);
  ze_kernel_handle_t spin = kernel("spin");
  set_arguments(spin, shared<unsigned>(1).data(), 100'000U);
  ze_event_handle_t timed = event(ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP);
  ze_command_list_handle_t commands = list();
  EXPECT_OK(zeCommandListAppendWriteGlobalTimestamp(commands, marks.data(), nullptr, 0, nullptr));
  launch(commands, spin, 1, timed);
  EXPECT_OK(zeCommandListAppendQueryKernelTimestamps(commands, 1, &timed, queried.data(), nullptr,
                                                     nullptr, 1, &timed));
  EXPECT_OK(zeCommandListAppendWriteGlobalTimestamp(commands, &marks[1], nullptr, 0, nullptr));
  ze_kernel_timestamp_result_t stamps{};
  EXPECT_EQ(zeEventQueryKernelTimestamp(timed, &stamps), ZE_RESULT_NOT_READY);
  run(commands);

  EXPECT_OK(zeEventQueryKernelTimestamp(timed, &stamps));
  EXPECT_EQ(queried[0].global.kernelStart, stamps.global.kernelStart);
  EXPECT_EQ(queried[0].context.kernelEnd, stamps.context.kernelEnd);
  const std::uint64_t mask = UINT64_MAX >> (64 - properties().kernelTimestampValidBits);
  const auto since_start = [&](std::uint64_t ticks) { return (ticks - marks[0]) & mask; };
  EXPECT_LT(since_start(stamps.global.kernelStart), since_start(stamps.global.kernelEnd));
  EXPECT_LE(since_start(stamps.global.kernelEnd), since_start(marks[1]));
}

TEST_F(ZeDriver, SurvivesExitWithWorkQueued) {
  const auto leave = [&] {
    ze_kernel_handle_t spin = kernel("spin");
    set_arguments(spin, allocate(ZE_MEMORY_TYPE_DEVICE, sizeof(unsigned)), 1'000'000U);
    ze_event_handle_t never = event();
    ze_command_list_handle_t commands = immediate_list();
    for (int count = 0; count < 20; ++count) launch(commands, spin);
    EXPECT_OK(zeCommandListAppendWaitOnEvents(commands, 1, &never));
    launch(commands, spin);
    std::exit(0);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(0), "");
}

}  // namespace
