#include "harness/run/cluster/host_list.hpp"

#include "harness/base/escape.hpp"
#include "harness/base/stopwatch.hpp"
#include "harness/run/cluster/pod_manifest.hpp"
#include "tests/support/shell.hpp"

namespace gpuvet {
namespace {

TEST(HostList, IsExpandedAsSlurmDoes) {
  EXPECT_THAT(hosts_from("node[08-11,20],login"),
              ElementsAre("node08", "node09", "node10", "node11", "node20", "login"));
  EXPECT_THAT(hosts_from("r[1-2]n[9-10].site"),
              ElementsAre("r1n9.site", "r1n10.site", "r2n9.site", "r2n10.site"));
  EXPECT_THAT(hosts_from("b a, b 10.0.0.[1, 3]"), ElementsAre("b", "a", "10.0.0.1", "10.0.0.3"));
}

TEST(HostList, AFileGivesTheSameHoweverItWasSaved) {
  const Scratch folder;
  using namespace std::string_literals;
  for (const std::string& text :
       {"a1\na2\nb\n"s, "\xEF\xBB\xBF# rack 1\r\na[1-2]\r\n\r\n b # new\r\n"s,
        "a1 slots=8\na2\tslots=8 max_slots=8\nb"s, "a1\ra1\ra2\rb\xC2\xA0\r"s,
        "\xFF\xFE"
        "a\0001\0,\0a\0002\0,\0b\0\n\0"s}) {
    folder.write("hosts", text);
    EXPECT_THAT(hosts_from(folder.path("hosts")), ElementsAre("a1", "a2", "b")) << text;
  }
}

TEST(HostList, WhatIsNoListIsRefusedQuicklyWithItsCause) {
  const Stopwatch watch;
  const std::map<std::string, std::string> wrong{{"n[1-", "not closed"},
                                                 {"n[4-2]", "not a range"},
                                                 {"n[a]", "not a range"},
                                                 {"n[]", "not a range"},
                                                 {" , ", "lists no hosts"},
                                                 {"-oProxyCommand=x", "not a host name"},
                                                 {"a;reboot", "not a host name"},
                                                 {"$(id)", "not a host name"},
                                                 {"root@n1", "--via-option"},
                                                 {"n[1-999999999]", "more than 10000"},
                                                 {"n[1-999][1-999][1-999]", "more than 10000"},
                                                 {"./absent", "./absent: cannot be read"}};
  for (const auto& entry : wrong)
    EXPECT_THAT(refusal([&] { hosts_from(entry.first); }), HasSubstr(entry.second));
  EXPECT_THAT(refusal([] { expand_hosts("a\nb c\nd!\n", "hosts"); }),
              HasSubstr("hosts, line 3: 'd!'"));
  EXPECT_LT(watch.seconds(), 5);
}

using RemoteWords = ShellTest;

TEST_F(RemoteWords, StayTextInAShell) {
  for (const char* text :
       {"", "plain", "it's", "$(touch x) `id` \"q\" \\ * ; & | > y\nz", "~", "a=b"})
    EXPECT_EQ(shell("printf '[%s]' " + shell_word(text)).out, "[" + std::string(text) + "]");
  EXPECT_THAT(folder().names(), IsEmpty());
}

TEST(PodManifest, KeepsOptionsAsTextAndAddsEachResourceOnce) {
  const std::string text =
      pod_manifest("args: [@OPTIONS@]\n  nvidia.com/gpu: \"@GPUS@\"\n  rdma/own: 2\n",
                   {.node = "n1",
                    .resources = {{"nvidia.com/gpu", 8}, {"rdma/own", 1}, {"rdma/shared", 1}},
                    .options = {"it's $(X) @NODE@"}});
  EXPECT_EQ(text,
            "args: ['it''s $$(X) @NODE@', ]\n  nvidia.com/gpu: \"8\"\n  rdma/shared: \"1\"\n  "
            "rdma/own: 2\n\n---\n");
  EXPECT_THAT(refusal([] { pod_manifest("", {.options = {"a\nb"}}); }),
              HasSubstr("control character"));
}

}  // namespace
}  // namespace gpuvet
