#pragma once

#include "suites/compute/precision.hpp"

namespace gpuvet::stress {

/// Worker only.
void hold_products(Context& context, const compute::Precision& precision);
void step_products(Context& context, const compute::Precision& precision);

}  // namespace gpuvet::stress
