#pragma once

namespace gpuvet {
class Context;
}

/// What CUDA's calls cost the host. Worker only.
namespace gpuvet::concurrency {

void measure_kernel_launch(Context& context);
void measure_graph_launch(Context& context);
void measure_synchronisation(Context& context);
void measure_allocation(Context& context);
void measure_pointer_query(Context& context);
void measure_context_creation(Context& context);

}  // namespace gpuvet::concurrency
