#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/model/result/result.hpp"

/// Other programs' figures, as unjudged results. Their checks are all named `imported.*`, so they
/// are never compared with ours. The readers throw InputError, starting with `source`.
namespace gpuvet {

/// Which columns of a table say what. Only `value` and `better` are needed.
struct TableOptions {
  std::string value;
  std::string better;
  std::string node;
  std::string gpu;
  /// Columns that hold a part of the stack.
  Strings settings;
  /// COLUMN=TEXT: only rows that have it count.
  Strings where;
  std::string name;
  std::string unit;
  std::string model;
  /// "point" or "comma".
  std::string decimal;
};

struct TableImport {
  std::vector<Result> results;
  /// What the user should know of how the table was read.
  Strings remarks;
};

TableImport read_table(std::string_view text, const TableOptions& options,
                       const std::string& source);

bool is_nvbandwidth_output(std::string_view text);
/// Its text or its JSON.
Result read_nvbandwidth(std::string_view text, const std::string& source);

/// What the readers share: a result of a node that is named after the file.
Result imported_result(const std::string& source);
/// "imported." and `name`, in the letters that an id may have.
std::string imported_id(const std::string& name);
/// A check that should have a figure and has none.
void mark_as_missing(Record& record, const std::string& summary, Strings evidence = {});

}  // namespace gpuvet
