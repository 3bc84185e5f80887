#pragma once

#include <initializer_list>

#include "harness/import/smi_report.hpp"
#include "harness/model/facts/facts.hpp"

namespace gpuvet::smi {

/// The value under the first of these globs that has one; empty for none, and for "N/A".
std::string value_of(const Fields& fields, std::initializer_list<const char*> globs);

/// The facts and health readings in one GPU's part of a report.
Gpu gpu_from(const Fields& fields);

/// The parts that every whole report has, and that this GPU's lacks.
Strings missing_sections(const Fields& fields);

/// Absent when MIG is off.
std::optional<int> mig_instances(const Fields& fields);

}  // namespace gpuvet::smi
