#pragma once

#include <driver_types.h>

#include <cstddef>

/// The part of NCCL 2 that gpuvet calls, so that building needs no NCCL. A test holds it against
/// nccl.h.
namespace gpuvet::nccl {

struct CommunicatorHandle;
using Communicator = CommunicatorHandle*;

inline constexpr int uint32_type = 3;
inline constexpr int sum_operation = 0;

using GetVersion = int(int* version);
using GetErrorString = const char*(int result);
using GetLastError = const char*(Communicator communicator);
using CommInitAll = int(Communicator* communicators, int count, const int* ordinals);
/// ncclGroupStart and ncclGroupEnd.
using GroupCall = int();
using AllReduce = int(const void* source, void* target, std::size_t count, int type, int operation,
                      Communicator communicator, cudaStream_t stream);

}  // namespace gpuvet::nccl
