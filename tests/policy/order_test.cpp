#include "harness/model/result/order.hpp"

#include "harness/model/result/derived_policy.hpp"
#include "tests/network/rail_tree.hpp"
#include "tests/support/recorded.hpp"

namespace gpuvet {
namespace {

/// A real result, with made-up facts where its virtual machine had none.
Result delivered() {
  Result result = with_reading(recorded(), Reading::nvlinks_active, 18);
  result.node.cpu = "Made-up  CPU [rev 2]";
  result.node.cpu_count = 224;
  result.node.memory_bytes = std::uint64_t{2015} << 30U;
  result.node.bios = "1.4.2";
  result.gpus.front().vbios = "96.00.CF.00.01";
  return result;
}

Verdict verdict_expecting(const std::string& items, const Result& result = delivered()) {
  return judged(result, R"({"expect": {)" + items + "}}").verdict;
}

TEST(TheOrder, TakesValuesListsAndGlobs) {
  for (const char* items : {R"("vbios": "96.00.cf.*")", R"("vbios": ["95.*", "96.00.CF.00.01"])",
                            R"("memory_gib": 2048)", R"("gpu_memory_gib": 141)",
                            R"("cpu_count": [112, 224.0])", R"("cpu_model": "made-up cpu *")",
                            R"("nvlinks": 18, "power_limit_w": 700, "bios": "1.4.?")"}) {
    EXPECT_EQ(verdict_expecting(items), Verdict::pass) << items;
  }
  for (const char* items :
       {R"("vbios": "96.00.CF")", R"("memory_gib": 2060)", R"("memory_gib": 1024)",
        R"("gpu_memory_gib": 80)", R"("cpu_count": [112, 223])", R"("nvlinks": 12)",
        R"("power_limit_w": 699)", R"("kernel": "1.*")"}) {
    EXPECT_EQ(verdict_expecting(items), Verdict::fail) << items;
  }
}

TEST(TheOrder, IsIncompleteWhereItCannotBeRead) {
  Result unread = recorded();
  unread.node.memory_bytes = 0;
  for (const char* items :
       {R"("bios": "*")", R"("memory_gib": 2048)", R"("adapter_firmware": "28.*")"})
    EXPECT_EQ(verdict_expecting(items, unread), Verdict::incomplete) << items;
}

TEST(TheOrder, IsWrittenFromAGoodNodeOnlyWhenAskedFor) {
  const Result good = judged(delivered());
  Result patched = good;
  patched.node.kernel += ".1";
  EXPECT_EQ(judged(patched, derive_policy_text(good, "r.json")).verdict, Verdict::pass);
  const std::string order = derive_policy_text(good, "r.json", true);
  EXPECT_EQ(judged(good, order).verdict, Verdict::pass) << order;
  EXPECT_THAT(codes_of(judged(patched, order), "driver.inventory"),
              ElementsAre("inventory.not_as_ordered"));
}

TEST(TheOrder, HasEachItemInTheSchemaAndNoOther) {
  for (const OrderItem& item : order_items()) {
    EXPECT_NO_THROW(policy_of(
        fmt::format(R"({{"expect": {{"{}": {}}}}})", item.key, item.tolerance ? "1" : R"("a")")));
  }
  EXPECT_THAT(refusal([] { policy_of(R"({"expect": {"vbois": "1"}})"); }), HasSubstr("vbios"));
  EXPECT_THAT(refusal([] { policy_of(R"({"expect": {"nvlinks": "many"}})"); }),
              HasSubstr("nvlinks"));
}

using OrderedNode = RailTree;

TEST_F(OrderedNode, HasItsCpusMemoryBiosAndAdaptersRead) {
  build();
  write("/sys/devices/system/cpu/online", "0-55,112-167");
  write("/proc/meminfo", "MemTotal:       2113410000 kB\nMemFree: 1 kB");
  write("/sys/class/dmi/id/bios_version", "1.4.2");
  for (int adapter = 0; adapter < 10; ++adapter)
    write(fmt::format("/sys/class/infiniband/mlx5_{}/fw_ver", adapter), "28.39.1002");
  folder().write(
      "order.json",
      R"({"expect": {"cpu_count": 112, "memory_gib": 2048, "bios": "1.4.2", "adapter_count": 10,
      "adapter_gigabits": [400, 100, 25], "adapter_firmware": "28.39.*"}})");
  expect_healthy("--policy order.json");
  write("/sys/class/infiniband/mlx5_3/fw_ver", "28.36.1010");
  expect(doctor("--policy order.json"), 1, {"inventory.not_as_ordered"},
         {"mlx5_3/1 has 28.36.1010"});
}

}  // namespace
}  // namespace gpuvet
