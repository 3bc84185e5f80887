#pragma once

#include "harness/analysis/digest/note.hpp"

/// The sentences for what `history` found.
namespace gpuvet::analysis {

void describe(Finding& found, const FigureMoved& moved, const Note& note);
void describe(Finding& found, const CounterGrew& grown, const Note& note);
void describe(Finding& found, const GpuChanged& change, const Note& note);
void describe(Finding& found, const GpuMoved& move, const Note& note);
void describe(Finding& found, const TooFewRuns& few, const Note& note);

/// "2027-03-31".
std::string day_text(std::int64_t time);
/// For a depth_of().
std::string level_text(std::uint8_t depth);
/// "driver from 580.65 to 590.44".
std::string mark_text(const StackMark& mark);
/// "corrected ECC errors".
std::string counter_text(Counter counter);

}  // namespace gpuvet::analysis
