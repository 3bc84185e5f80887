#pragma once

#include "harness/analysis/history/history.hpp"
#include "harness/output/page/page.hpp"

/// Values over time, with a line at each change of the stack, which names it under the pointer.
namespace gpuvet::page {

/// A large one also has its dates.
Drawing figure_plot(const analysis::Track& track, const analysis::Trend& trend, bool is_large);
Drawing counter_plot(const analysis::Track& track, const analysis::CounterTrend& counter);
Drawing plot_legend();

}  // namespace gpuvet::page
