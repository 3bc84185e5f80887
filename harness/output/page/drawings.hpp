#pragma once

#include "harness/model/result/setups.hpp"
#include "harness/output/page/page.hpp"

namespace gpuvet::page {

/// A share of the limit, with a tick at the floor's share unless that is zero.
Drawing bar(double share, double floor, Status tone);
/// Two shares, the earlier above the later.
Drawing paired_bars(double before, double after);
/// The change and its interval, over the band of changes that are too small to matter.
Drawing interval(const analysis::Estimate& estimate, Status tone);
/// The 10th to 90th percentile of each side, with its centre.
Drawing ranges(const analysis::Change& change);
/// A setup's throughput with the range of its trials, and a tick at that of one client alone.
Drawing throughput_bar(const Setup& setup, double alone, double most);
Drawing histogram(const analysis::Distribution& figure);
Drawing timeline(const std::vector<TimelineLane>& lanes);
/// One column of a long check's series, from zero up, with the given intervals shaded.
Drawing chart(const std::vector<double>& values, const std::vector<bool>& shaded);

/// One node's row of the heat map, its column titles, and the key to its colours.
Drawing heat_row(const std::vector<analysis::Heat>& heat);
Drawing heat_titles(const Strings& checks);
Drawing heat_legend();
/// What a colour of the heat map means.
const char* heat_text(analysis::Heat heat);

}  // namespace gpuvet::page
