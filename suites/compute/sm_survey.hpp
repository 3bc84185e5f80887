#pragma once

#include <cstdint>

namespace gpuvet {
class Context;
}

namespace gpuvet::kernels {
enum class Unit : std::uint8_t;
}

namespace gpuvet::compute {

/// Gives every SM the same work on one of its units, and records each one's rate, by SM id, as the
/// samples of `rate`. The SMs that answered wrongly are the detail `wrong_sms`. Worker only.
void survey_sms(Context& context, kernels::Unit unit);

}  // namespace gpuvet::compute
