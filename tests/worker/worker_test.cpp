#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "harness/worker/burn_in_log.hpp"
#include "harness/worker/context.hpp"
#include "harness/worker/numa.hpp"
#include "harness/worker/reading_counts.hpp"
#include "harness/worker/repetitions.hpp"
#include "tests/support/scratch.hpp"

namespace gpuvet {
namespace {

TEST(Repetitions, GiveBackEachSampleInOrder) {
  EXPECT_THAT(run_repetitions(3, [](int number) { return 0.5 + number; }),
              ElementsAre(0.5, 1.5, 2.5));
  EXPECT_THAT(run_repetitions(1, [](int) { return 1e-6; }), ElementsAre(1e-6));
}

TEST(Repetitions, AnErrorEndsTheSeriesAndIsThrownOn) {
  int calls = 0;
  const auto fail_second = [&](int) { return ++calls == 2 ? throw InputError("second") : 1.0; };
  EXPECT_EQ(refusal([&] { run_repetitions(5, fail_second); }), "second");
  EXPECT_EQ(calls, 2);
}

TEST(Repetitions, AreTheOnlySourceOfARateOrATime) {
  const Descriptor check{.metrics = {{.name = "rate", .unit = "GB/s"},
                                     {.name = "wait", .unit = "us"},
                                     {.name = "width", .unit = "lanes"}}};
  Record record;
  std::vector<Context*> team;
  Context context({.check = &check, .record = &record, .team = &team});
  team.push_back(&context);
  context.metric("width", 16);
  EXPECT_THROW(context.metric("rate", 1), std::logic_error);
  EXPECT_THROW(context.metric("wait", 1), std::logic_error);
  context.rate("rate", 4e9, context.repeat(3, [](int) { return 2.0; }));
  EXPECT_EQ(record.metrics.front().value, 2);
}

TEST(LongChecks, TakeNoMoreRoomForADayThanForAMinute) {
  for (const double seconds : {1, 600, 720 * 3600})
    EXPECT_LT(seconds / BurnInLog::interval_for(seconds), 195);
  ReadingCounts counts;
  const auto read_for = [&](int seconds) {
    for (int i = 0; i < 20 * seconds; ++i) counts.add(600 + (i % 100));
    // With a small buffer, since AddressSanitizer does not reuse what was freed.
    std::size_t pages = 0;
    std::size_t resident_pages = 0;
    EXPECT_TRUE(std::ifstream("/proc/self/statm") >> pages >> resident_pages);
    return resident_pages;
  };
  const std::size_t pages_after_a_minute = read_for(60);
  EXPECT_LE(read_for(24 * 3600), pages_after_a_minute + 100);
  EXPECT_EQ(counts.spread().value_or(Spread{}).median, 649.5);
  EXPECT_EQ(counts.take_mean(), 649.5);
  EXPECT_EQ(counts.take_mean(), std::nullopt);
}

TEST(Numa, ReadsCpuLists) {
  EXPECT_THAT(parse_cpu_list("0-2,8,10-11"), ElementsAre(0, 1, 2, 8, 10, 11));
  EXPECT_THAT(parse_cpu_list("0-x"), IsEmpty());
}

TEST(Numa, BindsAThreadAndItsMemory) {
  // In a thread of its own, which takes the binding with it.
  std::thread([] {
    unsigned cpu = 0;
    unsigned node = 0;
    ASSERT_EQ(syscall(SYS_getcpu, &cpu, &node, nullptr), 0);
    EXPECT_EQ(bind_to_numa_node(static_cast<int>(node), std::to_string(cpu)), "");
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof allowed, &allowed);
    EXPECT_EQ(CPU_COUNT(&allowed), 1);
    int mode = MPOL_BIND;
    syscall(SYS_get_mempolicy, &mode, nullptr, 0, nullptr, 0);
    EXPECT_EQ(mode, MPOL_BIND);
    EXPECT_THAT(bind_to_numa_node(static_cast<int>(node), "1023"), HasSubstr("none of the CPUs"));
    EXPECT_EQ(bind_to_numa_node(-1, ""), "");
  }).join();
}

}  // namespace
}  // namespace gpuvet
