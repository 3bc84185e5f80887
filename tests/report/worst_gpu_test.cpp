#include "harness/model/facts/activity.hpp"
#include "harness/output/page/page.hpp"
#include "harness/output/report/gpu_state.hpp"
#include "harness/output/report/text_report.hpp"
#include "tests/compare/made_up.hpp"

namespace gpuvet::analysis {
namespace {

/// A made-up node of eight GPUs.
class WorstGpu : public testing::Test {
 protected:
  /// With single blanks, and without the id.
  [[nodiscard]] std::string row(const std::string& id) const {
    for (const std::string& line : split(table_text(judged(node_), {}), '\n')) {
      if (line.starts_with(id + " ")) return join(words(line.substr(id.size())), " ");
    }
    return "no row";
  }

  Record& on(int gpu, const std::string& id) {
    return *std::ranges::find_if(node_.checks, [&](const Record& each) {
      return each.id == id && each.gpus == std::vector{gpu};
    });
  }

  void set_figures(const std::string& id, const std::vector<double>& values) {
    for (int gpu = 0; const double value : values) on(gpu++, id).metrics.front().value = value;
  }

  void set_readings(Reading which, const std::vector<std::int64_t>& values) {
    for (std::size_t gpu = 0; gpu < values.size(); ++gpu) {
      for (auto* health : {&node_.gpus[gpu].health, &node_.gpus[gpu].health_after}) {
        if (*health) (*health)->set(which, values[gpu]);
      }
    }
  }

  Result& node() { return node_; }

 private:
  Result node_ = made_up_node(
      "a", 8, {"driver.*", "health.*", read, "*.memory_latency", "*.gemm_bf16", "*.pcie_link"});
};

TEST_F(WorstGpu, ARateShowsTheLowestAndATimeTheHighestThoughAllPass) {
  set_figures(read, {4600, 4610, 4590, 4605, 4600, 4570, 4620, 4600});
  EXPECT_EQ(row(read), "4,570 GB/s 95% 5 4,620 pass");
  set_figures("bandwidth.memory_latency", {350, 351, 355, 349, 350, 350, 350, 350});
  EXPECT_THAT(row("bandwidth.memory_latency"), testing::StartsWith("355 ns unjudged 2 349 pass"));
}

TEST_F(WorstGpu, EqualFiguresNameNoGpu) {
  EXPECT_EQ(row("bandwidth.pcie_link"), "16 lanes 100% pass Gen5 x16 under load");
}

TEST_F(WorstGpu, TheNoteIsThatOfTheGpuWhoseFigureIsShown) {
  Record& record = on(6, "compute.gemm_bf16");
  record.metrics.front().value *= 0.98;
  std::ranges::find(record.metrics, "burst", &Metric::name)->value = 777;
  EXPECT_THAT(row("compute.gemm_bf16"), testing::ContainsRegex("% 6 [0-9]+ pass .*burst 777"));
}

TEST_F(WorstGpu, AFailingGpuComesBeforeASlowerOneThatPasses) {
  set_figures(read, {4600, 4610, 4590, 4605, 4600, 4570, 4620, 4600});
  on(1, read).verification = Verification{.bytes = 64, .wrong = 3};
  EXPECT_EQ(row(read), "4,610 GB/s 96% 1 4,620 fail");
}

TEST_F(WorstGpu, EveryGpuThatFailsIsNamed) {
  set_figures(read, {4600, 4600, 2500, 4600, 4600, 2400, 4600, 4600});
  EXPECT_EQ(row(read), "2,400 GB/s 50% 5 4,600 fail GPU 2, 5");
}

TEST_F(WorstGpu, AGpuWithoutAFigureDoesNotLendItsStatusToAnothersFigure) {
  set_figures(read, {4600, 4600, 4600, 4600, 4600, 4570, 4600, 4600});
  on(2, read).stop = Stop{.code = "gpu.busy", .summary = "It is in use."};
  EXPECT_EQ(row(read), "4,570 GB/s 95% 5 4,600 skip GPU 2: It is in use.");
}

TEST_F(WorstGpu, APassiveCheckNamesTheGpusWhoseReadingsDiffer) {
  set_readings(Reading::temperature_c, std::vector<std::int64_t>(8, 40));
  EXPECT_EQ(row("health.temperature"), "pass 40 C");
  // The coldest is the furthest from the rest, and 9 sorts after 45 as text.
  set_readings(Reading::temperature_c, {40, 41, 9, 42, 40, 45, 41, 45});
  EXPECT_EQ(row("health.temperature"), "pass GPU 5, 7: 45 C (highest); GPU 2: 9 C (lowest)");
  set_readings(Reading::rows_corrected, {0, 0, 0, 3, 0, 0, 0, 0});
  EXPECT_EQ(row("health.row_remapping"),
            "pass GPU 3: 3 rows remapped; the others: 0 rows remapped");
  set_readings(Reading::rows_corrected, {0, 1, 0, 12, 0, 0, 0, 0});
  EXPECT_THAT(row("health.row_remapping"), HasSubstr("GPU 3: 12 rows remapped (highest)"));
}

TEST_F(WorstGpu, GpusThatWarnEachKeepTheirOwnReading) {
  node().gpus[1].power_limit_w = 500;
  node().gpus[6].power_limit_w = 300;
  EXPECT_EQ(row("health.power_limit"), "warn GPU 1: 500 W; GPU 6: 300 W");
}

TEST(GpuState, DoctorShowsWhichGpusAreBusyOrThrottled) {
  Result node = made_up_node("a", 4, {"driver.*"});
  node.run.command = doctor_command;
  std::vector<Health*> healths;
  for (Gpu& gpu : node.gpus) {
    healths.push_back(&gpu.health.emplace());
    set_activity(*healths.back(), Activity::utilization_percent, 3);
    // NVML's "idle", and the application clocks.
    healths.back()->set(Reading::clock_events, 0x3);
  }
  EXPECT_THAT(gpu_states(node), IsEmpty());
  set_activity(*healths[1], Activity::processes, 2);
  set_activity(*healths[1], Activity::process_memory_mib, 3072);
  set_activity(*healths[2], Activity::utilization_percent, 99);
  healths[2]->set(Reading::clock_events, clock_event::power_cap);
  healths[3]->set(Reading::clock_events, clock_event::software_thermal);
  const std::string table =
      "GPU  UTILIZATION  PROCESSES  STATE\n"
      "0             3%\n"
      "1             3%  2 (3 GiB)  busy\n"
      "2            99%             busy, throttled: power cap\n"
      "3             3%             throttled: too hot\n";
  EXPECT_THAT(text_report(node, {}), HasSubstr(table));
  EXPECT_THAT(page::as_html(page::page_of(node)), HasSubstr("busy, throttled: power cap"));
  // A run has waited for its GPUs since.
  node.run.command.clear();
  EXPECT_THAT(gpu_states(node), IsEmpty());
}

}  // namespace
}  // namespace gpuvet::analysis
