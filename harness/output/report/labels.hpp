#pragma once

#include "harness/analysis/compare/comparison.hpp"

/// What reports call the things that analyses speak of.
namespace gpuvet {

/// "node7, GPU 3".
std::string place_text(const analysis::Place& place);
Strings places_text(const std::vector<analysis::Place>& places);
/// The check's id, with the metric's name unless it is the headline.
std::string figure_name(const analysis::Series& series);
/// One side of a change in the stack, as "580.1 (3), 590.2 (5)".
std::string values_text(const analysis::StackChange& change, const analysis::SettingValues& side);

}  // namespace gpuvet
