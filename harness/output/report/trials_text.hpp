#pragma once

#include "harness/model/result/record.hpp"
#include "harness/model/result/setups.hpp"
#include "harness/output/report/style.hpp"

namespace gpuvet {

inline constexpr std::array setup_headings{"Mode",     "Clients",  "Total /s", "Spread", "Gain",
                                           "Slowdown", "Fairness", "Memory",   "J each"};

/// Under those headings. One that has no figures has the reason in their place.
Strings setup_cells(const Setup& setup);

/// The table of a record's trials; empty if it has none.
std::string trials_text(const Record& record, Style style);

}  // namespace gpuvet
