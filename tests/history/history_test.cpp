#include <cmath>

#include "harness/output/export/formats.hpp"
#include "tests/history/weeks.hpp"
#include "tests/support/shell.hpp"

namespace gpuvet::analysis {
namespace {

constexpr const char* to_device = "bandwidth.host_to_device";

Result small_node(const std::string& name = "a", int gpus = 1) {
  return made_up_node(name, gpus, {read, to_device});
}

void scale(Result& result, double factor, const char* checks = read, int gpu = -1) {
  result = scaled(std::move(result), checks, factor, gpu);
}

void decline(Result& result, int week) {
  scale(result, 1 - (0.002 * week));
}

Result as_doctor(Result result) {
  result.run.command = doctor_command;
  result.run.only.clear();
  result.checks.clear();
  return result;
}

Result as_failed(Result result) {
  Record& record = record_of(result, read);
  record.status = Status::fail;
  record.findings = {finding("data.wrong", "Made up.")};
  result.verdict = Verdict::fail;
  return result;
}

std::int64_t increase_of(const Track& track, Counter counter) {
  const auto found = std::ranges::find(track.counters, counter, &CounterTrend::counter);
  return found == track.counters.end() ? -1 : found->increase;
}

TEST(History, FindsADeclineOnOneGpuOfEightInRoundedCopies) {
  const Followed history(weekly(small_node("a", 8), 26, [](Result& result, int week) {
    scale(result, 1 - (0.002 * week), read, 5);
    for (Record& record : result.checks) {
      for (Metric& metric : record.metrics) metric.value = std::round(metric.value);
    }
  }));
  EXPECT_EQ(history->verdict, Verdict::fail);
  EXPECT_THAT(history.lines(), ElementsAre("history.decline a, GPU 5 bandwidth.device_read"));
  EXPECT_THAT(history.words(), HasSubstr("-0.20% a week since 2027-01-04"));
}

TEST(History, FindsADeclineWithIrregularDatesOrNone) {
  const Followed irregular(weekly(small_node(), 12, [](Result& result, int run) {
    result = in_week(result, run * run / 5.0);
    scale(result, 1 - (0.002 * run * run / 5));
  }));
  // The newest run is far from the one before, and is pulled in as an outlier would be.
  EXPECT_THAT(irregular.words(), testing::ContainsRegex("-0.(19|20)% a week"));
  const Followed undated(weekly(small_node(), 26, [](Result& result, int week) {
    decline(result, week);
    result = in_week(result, 0);
  }));
  EXPECT_THAT(undated.words(), HasSubstr("gradually"));
  EXPECT_THAT(exports::rendered(*undated, "html", {}), Not(HasSubstr("nan ")));
}

TEST(History, AStepNamesTheChangeThatCameWithIt) {
  const Followed history(weekly(small_node("a", 2), 20, [](Result& result, int week) {
    result.node.kernel = week < 4 ? "6.1" : "6.2";
    result.node.driver_version = week < 12 ? "580.1" : "590.2";
    if (week >= 12) scale(result, 0.98);
  }));
  EXPECT_EQ(history->verdict, Verdict::fail);
  EXPECT_THAT(history.words(),
              AllOf(HasSubstr("(-2.0%) on 2027-03-29, with a change of driver."),
                    HasSubstr("driver from 580.1 to 590.2"), Not(HasSubstr("kernel"))));
  EXPECT_EQ(history->notes.size(), 2);
  EXPECT_EQ(page::page_of(*history).actions.size(), 1);
}

TEST(History, OnlyALossThatLastsFails) {
  const auto with = [](const std::function<double(int)>& factor) {
    const Followed history(
        weekly(small_node(), 26, [&](Result& result, int week) { scale(result, factor(week)); }));
    return name_of(history->verdict) + (history->notes.empty() ? "" : " " + history->notes[0].code);
  };
  EXPECT_EQ(with([](int) { return 1; }), "pass");
  EXPECT_EQ(with([](int week) { return week > 9 ? 1.05 : 1; }), "pass");
  EXPECT_EQ(with([](int week) { return 1 + (0.002 * week); }), "pass");
  EXPECT_EQ(with([](int week) { return week > 9 ? 0.996 : 1; }), "pass");
  EXPECT_EQ(with([](int week) { return week == 9 ? 0.5 : 1; }), "pass");
  EXPECT_EQ(with([](int week) { return week > 9 && week < 15 ? 1.03 : 1; }), "pass history.step");
  EXPECT_EQ(with([](int week) { return week > 9 && week < 15 ? 0.9 : 1; }),
            "pass history.recovered");
  EXPECT_EQ(with([](int week) { return week > 9 && week < 25 ? 0.9 : 1; }),
            "pass history.recovered");
  EXPECT_EQ(with([](int week) { return week == 25 ? 0.98 : 1; }), "pass history.low_run");
  EXPECT_EQ(with([](int week) { return week == 25 ? 0.9 : 1; }), "warn history.low_run");
  EXPECT_EQ(with([](int week) { return week > 0 ? 0.9 : 1; }), "warn history.step");
  EXPECT_EQ(with([](int week) { return week > 1 ? 0.97 : 1; }), "fail history.step");
  EXPECT_EQ(with([](int week) { return week > 23 ? 0.97 : 1; }), "fail history.step");
  // A part of the loss remains.
  EXPECT_EQ(with([](int week) { return 1 - (week > 8 ? 0.1 : 0) + (week > 16 ? 0.07 : 0); }),
            "fail history.step");
  // A gain does not hide what is lost after it.
  EXPECT_EQ(with([](int week) { return week > 4 ? 1.1 - (0.002 * week) : 1; }),
            "fail history.decline");
}

TEST(History, OtherVersionsLevelsAndParametersAreOtherSeries) {
  const std::vector<std::function<void(Result&)>> changes{
      [](Result& result) { ++record_of(result, read).version; },
      [](Result& result) { result.run.level = "quick"; },
      [](Result& result) { record_of(result, read).parameters["made_up"] = true; }};
  for (const auto& change : changes) {
    const auto from_week = [&](int first) {
      return weekly(small_node(), 20, [&](Result& result, int week) {
        if (week < first) return;
        change(result);
        scale(result, 0.9);
      });
    };
    EXPECT_THAT(Followed(from_week(10)).lines(), IsEmpty());
    EXPECT_THAT(Followed(from_week(18)).lines(), ElementsAre("history.too_few_runs a, GPU 0"));
  }
}

TEST(History, TooFewRunsAreNoPass) {
  const Followed few(weekly(small_node(), 4));
  EXPECT_EQ(few->verdict, Verdict::incomplete);
  EXPECT_EQ(few->nodes.front().verdict, Verdict::incomplete);
  EXPECT_THAT(few.words(), HasSubstr("4 measured alike, and 5 are needed"));
  EXPECT_EQ(Followed(weekly(as_doctor(small_node()), 1))->verdict, Verdict::incomplete);
  EXPECT_THAT(Followed(weekly(as_doctor(small_node()), 5)).lines(),
              ElementsAre("fleet.no_figures"));
  std::vector<Result> results = weekly(small_node(), 5);
  EXPECT_EQ(Followed(results)->verdict, Verdict::pass);
  results.push_back(in_week(small_node("b"), 4));
  EXPECT_THAT(Followed(results).lines(), ElementsAre("history.too_few_runs b, GPU 0"));
}

TEST(History, AFailureStandsUntilTheCheckPassesAgain) {
  std::vector<Result> results = weekly(small_node(), 8);
  results.back() = as_failed(results.back());
  results.push_back(in_week(as_doctor(small_node()), 8));
  const Followed failed(results);
  EXPECT_EQ(failed->verdict, Verdict::fail);
  EXPECT_EQ(failed->tracks.back().verdict, Verdict::fail);
  EXPECT_THAT(failed.words(), AllOf(HasSubstr("data.wrong"), HasSubstr("from 7.json")));
  results.push_back(in_week(small_node(), 9));
  EXPECT_EQ(Followed(results)->verdict, Verdict::pass);
}

TEST(History, InjectedRunsAreLeftOut) {
  const auto injected_in = [](int first, int end) {
    return weekly(small_node(), 12, [=](Result& result, int week) {
      if (week < first || week >= end) return;
      result = as_failed(scaled(result, read, 0.5));
      result.run.injected = "made_up";
    });
  };
  EXPECT_EQ(Followed(injected_in(5, 11))->verdict, Verdict::pass);
  const Followed newest(injected_in(8, 12));
  EXPECT_THAT(newest.lines(), ElementsAre("input.injected a"));
  EXPECT_EQ(newest->verdict, Verdict::incomplete);
  const Followed all(injected_in(0, 12));
  for (const std::string format : exports::formats)
    EXPECT_THAT(exports::rendered(*all, format, {}), HasSubstr("input.injected"));
}

TEST(History, FollowsAGpuToAnotherHost) {
  const auto moved = [](const WeeklyChange& change) {
    return weekly(small_node(), 26, [&](Result& result, int week) {
      if (week >= 13) result.node.hostname = "b";
      change(result, week);
    });
  };
  const Followed declining(moved(decline));
  EXPECT_THAT(declining.lines(), ElementsAre("history.decline b, GPU 0 bandwidth.device_read",
                                             "history.gpu_moved b, GPU 0"));
  EXPECT_EQ(declining->verdict, Verdict::fail);
  EXPECT_THAT(declining->tracks.back().hostnames, ElementsAre("a", "b"));
  const auto with_copies_at = [&](double factor) {
    return Followed(moved([=](Result& result, int week) {
             if (week >= 13) scale(result, factor, to_device);
           }))
        ->verdict;
  };
  EXPECT_EQ(with_copies_at(0.8), Verdict::pass);
  EXPECT_EQ(with_copies_at(0.5), Verdict::warn);
  const Followed brought(moved([](Result& result, int week) {
    if (week == 12) result = as_failed(result);
    if (week > 12) result = as_doctor(result);
  }));
  EXPECT_THAT(brought.lines(), Contains("fleet.node_failed b, GPU 0 bandwidth.device_read"));
}

TEST(History, HostCopiesFailOnlyBeyondWhatOtherWorkOnTheHostExplains) {
  for (const auto& [factor, verdict] : std::map<double, Verdict>{
           {0.93, Verdict::pass}, {0.8, Verdict::warn}, {0.6, Verdict::fail}}) {
    const Followed history(weekly(small_node(), 26, [share = factor](Result& result, int week) {
      if (week >= 13) scale(result, share, to_device);
    }));
    EXPECT_EQ(history->verdict, verdict) << factor;
  }
}

TEST(History, ANewCardStartsANewHistory) {
  for (const int gpus : {1, 8}) {
    const Followed history(weekly(small_node("a", gpus), 26, [](Result& result, int week) {
      scale(result, week < 13 ? 1 - (0.003 * week) : 0.95, read, 0);
      if (week == 12) result = as_failed(result);
      if (week > 12) result.gpus.front().uuid = "GPU-new";
    }));
    EXPECT_EQ(history->verdict, Verdict::warn);
    EXPECT_THAT(history.lines(), ElementsAre("history.gpu_replaced a, GPU 0",
                                             "history.decline a, GPU 0 bandwidth.device_read"));
    EXPECT_THAT(history.words(),
                AllOf(HasSubstr("GPU-a-0 in slot"), HasSubstr("replaced by GPU-new on 2027-04-05"),
                      HasSubstr("had failed with data.wrong")));
  }
}

TEST(History, ALostGpuFailsButAJobsShareOfTheNodeDoesNot) {
  const auto losing = [](std::size_t on_bus, int until) {
    return weekly(small_node("a", 4), 12, [=](Result& result, int week) {
      if (week < 9 || week >= until) return;
      result = without_gpu(result, 3);
      result.node.pci_gpus.resize(on_bus);
    });
  };
  const Followed lost(losing(3, 12));
  EXPECT_THAT(lost.lines(), ElementsAre("history.gpu_missing a, GPU 3"));
  EXPECT_EQ(lost->verdict, Verdict::fail);
  EXPECT_THAT(Followed(losing(4, 12)).lines(), IsEmpty());
  EXPECT_THAT(Followed(losing(3, 11)).lines(), IsEmpty());
}

TEST(History, MachinesThatShareANameDoNotClearEachOther) {
  const Followed history(weekly(small_node(), 12, [](Result& result, int week) {
    if (week % 2 == 1) result.gpus.front().uuid = "GPU-other";
    if (week == 10) result = as_failed(result);
  }));
  EXPECT_THAT(history.lines(),
              ElementsAre("fleet.node_failed a bandwidth.device_read", "history.shared_name a"));
}

TEST(History, AGpuWithoutAUuidIsFollowedByItsSlot) {
  const auto hiding = [](int every) {
    return weekly(small_node(), 26, [=](Result& result, int week) {
      decline(result, week);
      if (week % every == 0) result.gpus.front().uuid.clear();
    });
  };
  EXPECT_THAT(
      Followed(hiding(1)).lines(),
      ElementsAre("history.decline a, GPU 0 bandwidth.device_read", "history.no_uuid a, GPU 0"));
  std::vector<Result> sometimes = hiding(5);
  sometimes.erase(sometimes.begin());
  EXPECT_EQ(Followed(sometimes)->tracks.back().runs, 25);
}

TEST(History, RemapsFailOnlyWhileTheyKeepGrowing) {
  const auto with_rows = [](int weeks, const std::function<int(int)>& rows) {
    return weekly(small_node(), weeks, [&](Result& result, int week) {
      if (week % 2 == 1) result = as_doctor(result);
      result = with_reading(result, Reading::rows_corrected, rows(week));
    });
  };
  EXPECT_THAT(Followed(with_rows(12, [](int) { return 7; })).lines(), IsEmpty());
  EXPECT_THAT(Followed(with_rows(12, [](int week) { return week == 5 ? 0 : 7; })).lines(),
              IsEmpty());
  EXPECT_EQ(Followed(with_rows(12, [](int week) { return week / 8; }))->verdict, Verdict::warn);
  const Followed growing(with_rows(12, [](int week) { return 2 + (week / 3); }));
  EXPECT_EQ(growing->verdict, Verdict::fail);
  EXPECT_THAT(growing.words(), HasSubstr("remapped rows rose by 3 to 5, in 3 runs"));
  EXPECT_THAT(Followed(with_rows(40, [](int week) { return std::min(week, 9); })).lines(),
              IsEmpty());
}

TEST(History, CountersAreAddedUpAcrossResets) {
  const Followed history(weekly(small_node(), 12, [](Result& result, int week) {
    result = with_reading(result, Reading::ecc_corrected, 100 + (week % 4));
    result.node.boot_id = week < 6 ? "first" : "second";
    // The log loses a line in week 4, and the same Xid comes again after the reboot.
    if (week < 2) return;
    result.node.system.log.events = {
        {.code = 31, .bus_id = result.gpus.front().pci_bus_id, .count = week < 4 ? 3U : 2U}};
  }));
  EXPECT_EQ(increase_of(history->tracks.back(), Counter::ecc_corrected), 209);
  EXPECT_EQ(increase_of(history->tracks.back(), Counter::xids), 5);
  EXPECT_EQ(increase_of(history->tracks.back(), Counter::fault_xids), 0);
  EXPECT_EQ(increase_of(history->tracks.back(), Counter::nvlink_errors), -1);
  EXPECT_THAT(history.lines(), IsEmpty());
}

TEST(History, CorrectedErrorsWarnOnlyWhenTheySpeedUp) {
  const auto with = [](Reading which, const std::function<int(int)>& count) {
    return Followed(weekly(small_node(), 20,
                           [&](Result& result, int week) {
                             result = with_reading(result, which, count(week));
                           }))
        .lines();
  };
  EXPECT_THAT(with(Reading::pcie_replays, [](int week) { return 50 * week; }), IsEmpty());
  EXPECT_THAT(
      with(Reading::pcie_replays, [](int week) { return week < 17 ? week : 200 * (week - 16); }),
      ElementsAre("history.errors_growing a, GPU 0 health.pcie"));
  EXPECT_THAT(with(Reading::ecc_lifetime_uncorrected, [](int week) { return week / 15; }),
              ElementsAre("history.errors_growing a, GPU 0 health.ecc"));
}

TEST(History, AWaiverCoversItsCheckAndNoOtherInALargeHistoryToo) {
  std::vector<Result> results;
  for (int node = 0; node < 17; ++node) {
    Result good = made_up_node(fmt::format("n{}", node), 8, {"bandwidth.device_[rwc]*"});
    good.policy =
        Policy{.waivers = {
                   {.check = "bandwidth.device_[rw]*", .reason = "Known.", .until = "2999-01-01"}}};
    std::ranges::move(weekly(good, 6,
                             [&](Result& result, int week) {
                               if (node > 1 || week < 3) return;
                               scale(result, 0.8, "bandwidth.device_[rw]*", 0);
                               if (node == 1) scale(result, 0.95, "*_copy", 0);
                             }),
                      std::back_inserter(results));
  }
  const Followed history(std::move(results));
  EXPECT_EQ(history->kept, KeptFigures::first);
  EXPECT_EQ(history.lines().front(), "history.step n1, GPU 0 bandwidth.device_copy");
  EXPECT_EQ(history->nodes.front().verdict, Verdict::pass);
  EXPECT_TRUE(history->notes.back().waived);
  EXPECT_LT(exports::rendered(*history, "html", {}).size(), 200'000);
}

TEST(History, ALongSeriesIsThinnedAndKeepsItsEnds) {
  std::vector<TimePoint> points;
  points.reserve(1000);
  for (int i = 0; i < 1000; ++i) points.push_back({.time = i, .value = static_cast<double>(i)});
  const std::vector<TimePoint> some = thinned_points(points);
  EXPECT_THAT(some.size(), AllOf(testing::Gt(100), testing::Le(200)));
  EXPECT_EQ(some.front().value, 0);
  EXPECT_EQ(some.back().value, 999);
  EXPECT_TRUE(std::ranges::is_sorted(some, {}, &TimePoint::time));
}

TEST(History, NoFormatLetsAHostsNameBecomeMarkup) {
  const Followed history(weekly(small_node(), 12, [](Result& result, int week) {
    const std::string hostile = "=1+1<img src=x>\"'\n|\x1b[31m\xff" + std::to_string(week / 6);
    result.node.hostname = result.node.driver_version = result.gpus.front().vbios = hostile;
    result = with_reading(scaled(result, read, week < 6 ? 1 : 0.9), Reading::rows_corrected, week);
  }));
  for (const std::string format : exports::formats) {
    const std::string report = exports::rendered(*history, format, {});
    EXPECT_THAT(report, AllOf(HasSubstr("1+1"), HasSubstr("history.step"), Not(HasSubstr("\x1b"))));
    if (format == "html" || format == "junit" || format == "markdown") {
      EXPECT_THAT(report, Not(HasSubstr("<img"))) << format;
    }
  }
}

using HistoryCommand = ShellTest;

TEST_F(HistoryCommand, HasTheExitCodesAndTheJsonOfFleet) {
  Result node = narrowed(recorded(), {read});
  node.node.hostname = "secret";
  for (const Result& result : weekly(node, 10, decline))
    folder().write("r/" + result.run.started, to_json_document(result));
  const Outcome outcome = shell("gpuvet history r --format json --redact");
  EXPECT_EQ(outcome.code, 1) << outcome.err;
  for (const char* part : {R"("report": "history")", R"("verdict": "fail")", R"("results": 10)",
                           R"("code": "history.decline")", R"("gpu_index": 0)", R"("nodes": [)"})
    EXPECT_THAT(outcome.out, HasSubstr(part));
  EXPECT_THAT(outcome.out, AllOf(Not(HasSubstr("secret")), Not(HasSubstr(node.gpus[0].uuid))));
  folder().write("p.json", R"({"severities": {"history.decline": "warn"}})");
  EXPECT_EQ(shell("gpuvet history r --policy p.json").code, 0);
  EXPECT_EQ(shell("echo >r/empty; gpuvet history r --policy p.json").code, 3);
  EXPECT_EQ(shell("gpuvet history r/2027-01-04*").code, 3);
  EXPECT_EQ(shell("gpuvet history absent").code, 2);
}

TEST_F(HistoryCommand, ReadsResultsOfTheFirstRelease) {
  const Outcome outcome =
      shell("tar xf '" SOURCE_FOLDER "/results-schema/runs/h100.tar.gz' && gpuvet history .");
  EXPECT_EQ(outcome.code, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("bandwidth.device_read .* steady"));
}

TEST_F(HistoryCommand, PrometheusHasTheCountersThatWereRead) {
  Result node = with_xid_in_run(with_reading(small_node(), Reading::rows_corrected, 3), 63);
  node = with_reading(node, Reading::nvlink_errors, 123'456'789'012);
  node.node.system.bus_gpus.front().pcie_errors_after = {{"correctable", 4}};
  node.node.system.infiniband = {{.name = "mlx5_0/1", .errors = {{"symbol_error", 9}}}};
  const std::string gpu = R"({hostname="a",gpu="0",uuid="GPU-a-0")";
  const std::string single = exports::as_prometheus(node);
  const std::string followed = exports::as_prometheus(*Followed(weekly(node, 5)));
  for (const std::string& series :
       {"remapped_rows" + gpu + R"(,kind="corrected"} 3)", "xids" + gpu + "} 1",
        "ecc_errors_total" + gpu + R"(,kind="uncorrected"} 0)",
        "pcie_errors_total" + gpu + R"(,kind="correctable"} 4)",
        "nvlink_errors_total" + gpu + "} 123456789012"}) {
    EXPECT_THAT(single, HasSubstr("gpuvet_" + series + '\n'));
    EXPECT_THAT(followed, HasSubstr("gpuvet_history_" + series + '\n'));
  }
  EXPECT_THAT(single,
              AllOf(HasSubstr(R"(xid="63"} 1)"), HasSubstr(R"(counter="symbol_error"} 9)")));

  Result unread = small_node();
  unread.gpus.front().health = unread.gpus.front().health_after = std::nullopt;
  unread.node.system.log = {};
  EXPECT_THAT(exports::as_prometheus(unread),
              Not(testing::ContainsRegex("gpuvet_(ecc|remap|xid|nvlink|pcie|network)")));

  if (shell("command -v promtool").code != 0) GTEST_SKIP() << "promtool is not installed";
  for (const std::string& text : {single, followed}) {
    folder().write("metrics", text);
    const Outcome outcome = shell("promtool check metrics <metrics");
    EXPECT_EQ(outcome.code, 0) << outcome.out << outcome.err;
  }
}

}  // namespace
}  // namespace gpuvet::analysis
