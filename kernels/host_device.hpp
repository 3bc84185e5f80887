#pragma once

/// For what kernels and host code must compute alike.
#ifdef __CUDACC__
#define GPUVET_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define GPUVET_HOST_DEVICE inline
#endif
