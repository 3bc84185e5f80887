#pragma once

#include <string>
#include <string_view>

#include "harness/analysis/digest/corpus.hpp"
#include "harness/model/check/descriptor.hpp"

namespace gpuvet::analysis {

/// From the runs that passed, without their outliers. Throws InputError if none has a figure.
Baseline distil(const Corpus& corpus);

/// A baseline file, or a result that is made into one. Throws InputError.
Baseline load_baseline(const std::string& path);

/// results-schema/reference.json: what healthy cards of each model reach.
const Baseline& reference_figures();

/// Null for a model that the baseline lacks.
const BaselineModel* find_model(const Baseline& baseline, const Model& model);

/// Holds a measured check against the policy's baseline, which it must have.
Findings against_baseline(const Evidence& evidence);

/// Whether the baseline has figures of this check, for this GPU.
bool baseline_has(const Baseline& baseline, const Gpu& gpu, const std::string& check);

/// About the run as a whole: lost GPUs, and GPUs that the baseline says nothing of.
Findings run_against_baseline(const Result& result, const Baseline& baseline);

/// Without what concerns other nodes, since a result carries the baseline that judged it.
Baseline narrowed_to(Baseline baseline, const Result& result);

}  // namespace gpuvet::analysis
