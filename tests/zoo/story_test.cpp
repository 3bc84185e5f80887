#include "harness/base/dates.hpp"
#include "harness/base/json/json.hpp"
#include "harness/model/result/codec.hpp"
#include "tests/zoo/figures.hpp"

/// A made-up delivery of 16 HGX H100 nodes, from its order to half a year in service.
namespace gpuvet::zoo {
namespace {

using Decisions = std::map<std::string, Strings>;

class Delivery : public MachineTree {
 protected:
  static const Machine& hgx() { return machines().at(1); }

  /// A complete run at the quick level.
  [[nodiscard]] Result run_of(Fault fault) const {
    return Figures(hgx(), fault).whole_quick_run(facts_of(hgx(), fault));
  }

  static Result as_node(Result result, int number, int day) {
    constexpr std::time_t delivered = 1'800'000'000;
    result.node.hostname = fmt::format("node{:02}", number);
    result.run.started = timestamp(delivered + (std::time_t{day} * 86'400));
    result.run.seconds = 4;
    for (Gpu& gpu : result.gpus) {
      gpu.vbios = "96.00.74.00.01";
      put_in(result, gpu, (100 * number) + gpu.index);
    }
    return result;
  }

  static void put_in(Result& result, Gpu& gpu, int card) {
    gpu.serial = fmt::format("165000000{:04}", card);
    gpu.uuid = fmt::format("GPU-{:08}-0000-4000-8000-000000000000", card);
    for (BusGpu& on_bus : result.node.system.bus_gpus) {
      if (on_bus.bus_id == gpu.pci_bus_id) on_bus.uuid = gpu.uuid;
    }
  }

  static Record& on_gpu(Result& result, const std::string& id, int gpu) {
    return *std::ranges::find_if(result.checks, [&](const Record& each) {
      return each.id == id && each.gpus == std::vector{gpu};
    });
  }

  void store(const std::string& place, const Result& result) const {
    folder().write(
        fmt::format("{}/{}-{}.json", place, result.node.hostname, result.run.started.substr(0, 10)),
        to_json_line(result));
  }

  [[nodiscard]] Outcome accept(const std::string& options) const {
    return shell("gpuvet accept results --level quick --policy order.json --expect-nodes nodes " +
                 options);
  }

  /// The nodes that were not accepted, each with its decision and the codes of its defects.
  static Decisions not_accepted(const Json& report) {
    Decisions decisions;
    for (const Json& node : report["nodes"]) {
      if (node["decision"] == "accepted") continue;
      Strings& words = decisions[node["hostname"]] = {node["decision"]};
      for (const Json& defect : node["defects"]) {
        if (std::ranges::count(words, defect["code"].get<std::string>()) == 0)
          words.push_back(defect["code"]);
      }
    }
    return decisions;
  }

  void write_order(const Result& healthy) const {
    folder().write("sample.json", to_json_line(as_node(healthy, 1, 0)));
    const Outcome order = shell("gpuvet policy --from sample.json --order -o order.json");
    ASSERT_EQ(order.code, 0) << order.err;
    std::string names;
    for (int number = 1; number <= 16; ++number) names += fmt::format("node{:02}\n", number);
    folder().write("nodes", names);
  }

  /// Five nodes have a fault each, and node16 has not been switched on.
  void deliver(const Result& healthy) const {
    const std::map<int, Fault> faults{
        {3, Fault::one_nvlink}, {5, Fault::host_link}, {8, Fault::one_slow_gpu}};
    for (int number = 1; number <= 15; ++number) {
      Result node =
          as_node(faults.contains(number) ? run_of(faults.at(number)) : healthy, number, 0);
      if (number == 11) node.gpus.at(2).vbios = "96.00.30.00.01";
      if (number == 14) on_gpu(node, "memory.sweep", 4).verification = {.bytes = 64, .wrong = 3};
      store("results", node);
    }
  }

  void waive_vbios_and_try_wrong_data() const {
    Json order = Json::parse(folder().read("order.json"), nullptr, true, /*ignore_comments=*/true);
    order["waivers"] = Json::parse(R"([
      {"check": "driver.inventory", "host": "node11", "gpu": 2, "until": "2099-12-31",
       "reason": "<b>VBIOS</b> is flashed on site"},
      {"check": "memory.*", "host": "node14", "until": "2099-12-31", "reason": "in a hurry"}])");
    folder().write("order.json", order.dump());
  }

  void repair(const Result& healthy) const {
    for (const int number : {3, 5, 8, 14, 16}) {
      Result node = as_node(healthy, number, 7);
      if (number == 14) put_in(node, node.gpus.at(4), 9999);
      store("results", node);
    }
  }

  /// GPU 6 loses 0.2% of its memory bandwidth a week, and GPU 1 remaps rows.
  void run_weekly(const Result& healthy) const {
    for (int week = 0; week < 26; ++week) {
      Result node = as_node(healthy, 2, 7 * week);
      for (Metric& metric : on_gpu(node, "bandwidth.device_read", 6).metrics)
        metric.value *= 1 - (0.002 * week);
      for (auto* health : {&node.gpus.at(1).health, &node.gpus.at(1).health_after}) {
        if (*health) (*health)->set(Reading::rows_corrected, week / 6);
      }
      store("weekly", node);
    }
  }
};

TEST_F(Delivery, IsOrderedRejectedRepairedSignedOffAndFollowed) {
  const Result healthy = run_of(Fault::none);
  write_order(healthy);
  deliver(healthy);
  const Outcome first = accept("--format json");
  EXPECT_EQ(first.code, 1) << first.err;
  const Json report = Json::parse(first.out);
  EXPECT_EQ(not_accepted(report),
            (Decisions{{"node03", {"rejected", "inventory.not_as_ordered", "health.nvlink_down"}},
                       {"node05", {"rejected", "link.degraded"}},
                       {"node08", {"rejected", "clock.held_low"}},
                       {"node11", {"rejected", "inventory.not_as_ordered"}},
                       {"node14", {"rejected", "data.wrong"}},
                       {"node16", {"untested"}}}));
  for (const auto& [node, serial] : std::map<std::size_t, std::string>{{3, "1650000000307"},
                                                                       {5, "1650000000507"},
                                                                       {8, "1650000000807"},
                                                                       {11, "1650000001102"},
                                                                       {14, "1650000001404"}})
    EXPECT_EQ(report["nodes"].at(node - 1)["defects"].at(0)["parts"].at(0)["serial"], serial);

  waive_vbios_and_try_wrong_data();
  const Decisions waived = not_accepted(Json::parse(accept("--format json").out));
  EXPECT_FALSE(waived.contains("node11"));
  EXPECT_THAT(waived.at("node14"), ElementsAre("rejected", "data.wrong"));

  repair(healthy);
  const Outcome signed_off = accept("--format html");
  EXPECT_EQ(signed_off.code, 0) << accept("").out;
  Strings expected{"16 accepted, 0 rejected, 0 untested", "&lt;b&gt;VBIOS&lt;/b&gt; is flashed",
                   "96.00.30.00.01", "1650000009999"};
  for (const std::string& line : split(trim(shell("sha256sum order.json results/*").out), '\n'))
    expected.push_back(words(line).front());
  EXPECT_EQ(expected.size(), 4 + 1 + 20);
  for (const std::string& text : expected) EXPECT_TRUE(contains(signed_off.out, text)) << text;
  EXPECT_FALSE(contains(signed_off.out, "1650000001404")) << "the returned GPU has left";

  run_weekly(healthy);
  const Outcome history = shell("gpuvet history weekly results/node14* --format json");
  std::set<std::string> found;
  const Json followed = Json::parse(history.out);
  for (const Json& each : followed["findings"]) {
    const std::string code = each["code"];
    // node14 has had only two runs.
    if (code.starts_with("history.") && code != "history.too_few_runs")
      found.insert(
          fmt::format("{} {} {}", code, each.value("hostname", ""), each.value("gpu_index", -1)));
  }
  EXPECT_THAT(found, ElementsAre("history.decline node02 6", "history.gpu_replaced node14 4",
                                 "history.remaps_growing node02 1"));
  EXPECT_EQ(history.code, 1);
}

}  // namespace
}  // namespace gpuvet::zoo
