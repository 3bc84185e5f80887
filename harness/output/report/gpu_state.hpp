#pragma once

#include "harness/model/result/result.hpp"
#include "harness/output/report/style.hpp"

/// Whether a GPU was busy or throttled when `doctor` looked. Neither changes a verdict: a node that
/// runs a job at its power limit is healthy. A harmful slowdown has a finding too.
namespace gpuvet {

inline constexpr std::array gpu_state_headings{"GPU",   "Utilization", "Processes", "SM clock",
                                               "Power", "Temp",        "State"};

/// A row for each GPU, under those headings. Empty unless a GPU was busy or throttled. Also empty
/// for a run, which waits for its GPUs and watches their clocks under its own load.
std::vector<Strings> gpu_states(const Result& result);

std::string gpu_states_text(const Result& result, Style style);

}  // namespace gpuvet
