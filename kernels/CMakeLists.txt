add_library(gpuvet_kernel_headers INTERFACE)
gpuvet_publish_headers(gpuvet_kernel_headers INTERFACE kernels)

if(GPUVET_CUDA)
  file(GLOB sources CONFIGURE_DEPENDS *.cu)
  add_library(gpuvet_kernels STATIC ${sources})
  target_compile_options(gpuvet_kernels PRIVATE -std=c++20 -Wno-deprecated-gpu-targets)
  target_link_libraries(gpuvet_kernels PUBLIC gpuvet_kernel_headers gpuvet_cuda_headers CUDA::cudart_static)
endif()
