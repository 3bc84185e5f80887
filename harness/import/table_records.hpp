#pragma once

#include "harness/import/csv.hpp"
#include "harness/import/figures.hpp"

namespace gpuvet {

/// Makes checks of a table's rows. The table and the options must outlive it.
class RecordMaker {
 public:
  /// Throws InputError, starting with `source`.
  RecordMaker(const csv::Table& table, const TableOptions& options, const std::string& source);

  [[nodiscard]] Record record_of(const std::vector<std::size_t>& rows) const;
  [[nodiscard]] std::size_t rows_without_figure() const;

 private:
  struct Condition {
    std::optional<Spread> Conditions::* field;
    std::vector<std::optional<double>> values;
  };

  static std::vector<Condition> conditions_in(const csv::Table& table, char decimal);

  const csv::Table* table_;
  const TableOptions* options_;
  std::string metric_;
  std::string unit_;
  Better better_ = Better::higher;
  csv::Numbers numbers_;
  std::vector<Condition> conditions_;
  std::vector<std::pair<std::string, std::size_t>> settings_;
};

}  // namespace gpuvet
