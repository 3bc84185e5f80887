#include "harness/base/embedded.hpp"
#include "harness/base/escape.hpp"
#include "harness/base/json/json.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/model/result/redact.hpp"
#include "tests/support/recorded.hpp"

namespace gpuvet {
namespace {

std::string reading_refusal(const std::string& text) {
  return refusal([&] { parse_result(text, "r.json"); });
}

TEST(ResultReading, GivesTheSameResultHoweverTheFileWasSaved) {
  const std::string text = read_file(recorded_path);
  const std::string sorted_keys = nlohmann::json::parse(text).dump();
  for (const std::string& saved :
       {text, sorted_keys, "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"),
        "[1/56] driver.init: pass\n{\"level\": \"info\"}\n" + text + "gpuvet: done }\n"}) {
    EXPECT_TRUE(to_json_document(parse_result(saved, "r.json")) == text) << saved.substr(0, 50);
  }
}

TEST(ResultReading, MissesNoKeyThatTheSchemaRequires) {
  const Json schema = Json::parse(embedded::file("results-schema/result.schema.json"));
  Result small = recorded();
  Record record = record_of(small, "timeslice.two_processes");
  record.findings = {finding("gpu.busy", "Busy.")};
  record.stop = interrupted();
  small.checks = {record};
  small.policy.reset();
  const Json whole = Json::parse(to_json_document(small));
  const std::map<std::string, std::string> places{
      {"", ""},
      {"/properties/tool", "/tool"},
      {"/properties/run", "/run"},
      {"/properties/node", "/node"},
      {"/definitions/gpu", "/gpus/0"},
      {"/definitions/check", "/checks/0"},
      {"/definitions/metric", "/checks/0/metrics/0"},
      {"/definitions/finding", "/checks/0/findings/0"},
      {"/definitions/stop", "/checks/0/stop"},
      {"/definitions/verification", "/checks/0/verification"},
      {"/definitions/lane", "/checks/0/timeline/0"}};
  for (const auto& [definition, place] : places) {
    for (const std::string key : schema.at(Json::json_pointer(definition + "/required"))) {
      Json document = whole;
      document[Json::json_pointer(place)].erase(key);
      EXPECT_THAT(reading_refusal(document.dump()), HasSubstr(key)) << place;
    }
  }
}

TEST(ResultReading, RefusesWithTheCause) {
  const std::string text = read_file(recorded_path);
  const auto changed = [&](const char* from, const char* to) {
    return reading_refusal(replaced(text, from, to));
  };
  EXPECT_THAT(changed(R"("schema_version": "1.0")", R"("schema_version": "2.0")"),
              HasSubstr("needs a newer gpuvet"));
  EXPECT_EQ(changed(R"("schema_version": "1.0")", R"("schema_version": "1.8", "later": [])"),
            "(it was accepted)");
  EXPECT_THAT(changed(R"("verdict")", R"("verdict": "fail", "verdict")"), HasSubstr("given twice"));
  EXPECT_THAT(changed(R"("gpus": [0])", R"("gpus": [4])"), HasSubstr("names GPU 4"));
  EXPECT_THAT(reading_refusal(text + text), HasSubstr("contains two documents"));
  EXPECT_THAT(reading_refusal(text.substr(0, 5000)), HasSubstr("r.json: not valid JSON"));
  EXPECT_THAT(reading_refusal(std::string(100000, '[')), HasSubstr("the limit is 64"));
  EXPECT_THAT(reading_refusal(std::string(33U << 20U, ' ')), HasSubstr("larger than 32 MiB"));
}

TEST(Redact, LeavesNoNameAnywhereAndIsConsistent) {
  Result result = recorded();
  const Gpu gpu = result.gpus.at(0);
  result.node.hostname = "rate.corp.example";
  result.run.labels["rack"] = "beside rate, " + gpu.serial;
  result.unknown["later"] = {R"("rate.corp.example")"};
  result.findings = {finding("gpu.lost", "rate.corp.example lost " + gpu.uuid.substr(4))};
  const Result hidden = redacted(result, "");
  const std::string text = to_json_document(hidden);
  for (const std::string& secret :
       {gpu.serial, gpu.uuid.substr(4, 8), std::string("corp.example")}) {
    EXPECT_THAT(text, Not(HasSubstr(secret)));
  }
  const std::string& host = hidden.node.hostname;
  EXPECT_EQ(hidden.findings[0].summary, host + " lost " + hidden.gpus[0].uuid.substr(4));
  EXPECT_EQ(hidden.run.labels.at("rack"), "beside " + host + ", " + hidden.gpus[0].serial);
  EXPECT_EQ(judged(parse_result(text, "r.json")).verdict, Verdict::pass);
  EXPECT_EQ(redacted(result, "").node.hostname, host);
  EXPECT_NE(redacted(result, "key").node.hostname, host);
  result.node.hostname = "rate.other.example";
  EXPECT_NE(redacted(result, "").node.hostname, host);
}

}  // namespace
}  // namespace gpuvet
