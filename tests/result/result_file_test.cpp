#include <cmath>

#include "harness/base/json/json.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/model/result/journal.hpp"
#include "tests/support/recorded.hpp"

namespace gpuvet {
namespace {

Json recorded_json() {
  return Json::parse(read_file(recorded_path));
}

std::string refusal_after(const std::function<void(Json&)>& change) {
  Json document = recorded_json();
  change(document);
  return refusal([&] { parse_result(document.dump(), "r.json"); });
}

TEST(ResultFile, EveryExampleOpensWholeAndJudgesToItself) {
  int examples = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(SOURCE_FOLDER "/results-schema/examples")) {
    const std::string text = read_file(file.path());
    const Result result = parse_result(text, file.path());
    EXPECT_EQ(to_json_document(result), text) << file.path();
    EXPECT_EQ(judged(result).verdict, result.verdict) << file.path();
    ++examples;
  }
  EXPECT_GT(examples, 0);
}

TEST(ResultFile, UnknownKeysSurviveJudgingAtEveryDepth) {
  Json document = recorded_json();
  Json& checks = document["checks"];
  std::swap(checks[5],
            *std::ranges::find_if(checks.get_ref<Json::array_t&>(),
                                  [](const Json& check) { return !check["metrics"].empty(); }));
  const Strings places{"",
                       "/tool",
                       "/run",
                       "/node/libcuda",
                       "/gpus/0",
                       "/checks/5",
                       "/checks/5/metrics/0",
                       "/checks/5/parameters",
                       "/checks/5/conditions"};
  const Json later = {{"list", {1, "two", nullptr}}};
  for (const auto& place : places) document[Json::json_pointer(place + "/later")] = later;
  document["schema_version"] = "1.7";
  const Json again = Json::parse(to_json_document(judged(parse_result(document.dump(), "r.json"))));
  for (const auto& place : places) EXPECT_EQ(again.at(Json::json_pointer(place + "/later")), later);
  EXPECT_EQ(again["schema_version"], "1.7");
}

TEST(ResultFile, NanAndInvalidUtf8StillGiveAValidFile) {
  Result result = recorded();
  result.node.hostname = "node\xff";
  figure_of(result, "bandwidth.device_read") = NAN;
  Result again = parse_result(to_json_document(result), "r.json");
  EXPECT_EQ(again.node.hostname, "node\xef\xbf\xbd");
  EXPECT_TRUE(std::isnan(figure_of(again, "bandwidth.device_read")));
}

TEST(ResultFile, RefusalsNameTheFileThePlaceAndTheCause) {
  EXPECT_THAT(refusal_after([](Json& d) { d["checks"][5]["status"] = "great"; }),
              HasSubstr(R"(r.json: checks[5].status is "great")"));
  EXPECT_THAT(refusal_after([](Json& d) { d.erase("gpus"); }), HasSubstr("'gpus'"));
  EXPECT_THAT(refusal_after([](Json& d) { d["schema_version"] = "2.0"; }),
              HasSubstr("needs a newer gpuvet"));
  EXPECT_THAT(refusal_after([](Json& d) { d["checks"][5]["gpus"] = {3}; }),
              HasSubstr("names GPU 3"));
  EXPECT_THAT(refusal_after([](Json& d) { d["gpus"][0]["sm_count"] = 1LL << 40; }),
              HasSubstr("sm_count: expected a whole number in range"));
  EXPECT_THAT(refusal_after([](Json& d) { d = Json::array(); }), HasSubstr("not a gpuvet result"));
  EXPECT_THAT(refusal([] { parse_result(read_file(recorded_path).substr(0, 900), "r.json"); }),
              HasSubstr("r.json: not valid JSON"));
  EXPECT_THAT(refusal([] { parse_result(std::string(100000, '['), "r.json"); }),
              HasSubstr("nested too deeply"));
}

TEST(Journal, KeepsFinishedChecksAndDropsALineCutShort) {
  const Scratch folder;
  Result planned = recorded();
  const Record finished = record_of(planned, "memory.sweep");
  record_of(planned, "memory.sweep") = {.id = finished.id, .gpus = {0}, .stop = interrupted()};
  Journal journal(folder.path("r.json.journal"));
  journal.begin(planned);
  journal.add(finished);
  Result replayed = replay_journal(folder.read("r.json.journal") + R"({"id":"comp)", "j");
  EXPECT_EQ(to_json_line(record_of(replayed, "memory.sweep")), to_json_line(finished));
}

TEST(Journal, ALiveOneIsRefusedAndADeadOneIsMovedAside) {
  const Scratch folder;
  const std::string path = folder.path("r.json.journal");
  for (int killed_runs = 0; killed_runs < 2; ++killed_runs) {
    Journal live(path);
    live.begin(recorded());
    EXPECT_THAT(refusal([&] { const Journal second(path); }), HasSubstr("another gpuvet run"));
  }
  EXPECT_EQ(Journal(path).moved_aside(), folder.path("r.json.2.journal"));
  EXPECT_THAT(folder.names(), ElementsAre("r.json.1.journal", "r.json.2.journal"));
}

}  // namespace
}  // namespace gpuvet
