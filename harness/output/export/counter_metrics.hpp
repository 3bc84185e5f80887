#pragma once

#include "harness/analysis/digest/counters.hpp"
#include "harness/output/export/writers.hpp"

/// Error counters for Prometheus. One that was not read has no series.
namespace gpuvet::exports {

/// `prefix` comes before the metric's name.
void add_counter(Gauges& gauges, const std::string& prefix, Gauges::Labels labels,
                 analysis::Counter counter, std::int64_t value);
/// Those of each GPU and RDMA port, and the Xids by their number.
void add_counters(Gauges& gauges, const Result& result);

}  // namespace gpuvet::exports
