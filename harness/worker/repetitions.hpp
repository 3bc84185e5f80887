#pragma once

#include <functional>
#include <vector>

namespace gpuvet {

/// Has Google Benchmark call `sample` `count` times, with the repetition's number, and gives the
/// seconds that each call reported. An exception from `sample` ends the series and is thrown on.
std::vector<double> run_repetitions(int count, const std::function<double(int)>& sample);

}  // namespace gpuvet
