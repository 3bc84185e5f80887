#pragma once

#include <functional>

#include "harness/result/facts.hpp"

namespace gpuvet {

/// Asks the driver for its facts. Any step can hang, so this runs in a worker, and `report` gets
/// all that is known before each one.
void probe(const std::function<void(const Facts&)>& report);

}  // namespace gpuvet
