#pragma once

#include <cstdint>

namespace gpuvet {
class Context;
}

/// Worker only. Each works on the context's whole team.
namespace gpuvet::interconnect {

enum class Mover : std::uint8_t { copy_engine, kernel };

void measure_peers(Context& context, Mover mover);
void measure_host_links(Context& context);
void measure_all_reduce(Context& context);

}  // namespace gpuvet::interconnect
