#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "harness/model/result/result.hpp"

/// Formats for programs. Each escapes all the text that it is given.
namespace gpuvet::exports {

class Csv {
 public:
  /// What is not a number is an empty field.
  using Field = std::variant<std::string, double>;

  explicit Csv(const char* header) : text_(header + std::string("\n")) {}
  void add(const std::vector<Field>& fields);
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

class Gauges {
 public:
  using Labels = std::vector<std::pair<const char*, std::string>>;

  /// `name` lacks the prefix "gpuvet_", and is a counter's if it ends in "_total". Of two values
  /// with the same labels the first stands, because a collector drops a whole file for one repeat.
  void add(const std::string& name, const char* help, const Labels& labels, double value);
  /// One series for each verdict, of which one is 1.
  void add_verdict(const std::string& name, const char* help, Labels labels, Verdict verdict);
  [[nodiscard]] std::string text() const;

 private:
  struct Family {
    const char* help = nullptr;
    std::map<std::string, double> values;
  };
  std::map<std::string, Family> families_;
};

struct TestCase {
  std::string suite;
  std::string name;
  /// What was not measured is an error, since most readers count a skip as a pass.
  Effect effect = Effect::info;
  std::string message;
  std::string text;
  double seconds = 0;
};

std::string junit(const std::string& name, const std::vector<TestCase>& cases);

/// The summary, the evidence and the fix, a line each.
std::string finding_lines(const Finding& finding);

}  // namespace gpuvet::exports
