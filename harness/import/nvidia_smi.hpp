#pragma once

#include <string>
#include <string_view>

#include "harness/model/check/descriptor.hpp"

namespace gpuvet {

/// True for anything that nvidia-smi prints, so that a form that will not do can be named.
bool is_nvidia_smi_output(std::string_view text);

/// The unjudged result for the output of `nvidia-smi -q` or `-q -x`. The report has no host name,
/// so the file's name stands in. Throws InputError, starting with `source`.
Result read_nvidia_smi(std::string_view text, const std::string& source,
                       const Catalogue& catalogue);

}  // namespace gpuvet
