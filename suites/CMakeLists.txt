file(GLOB_RECURSE checks CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE measurements CONFIGURE_DEPENDS *.worker.cpp)
list(REMOVE_ITEM checks ${measurements})

# Descriptors and rules, which need no CUDA.
add_library(gpuvet_checks STATIC ${checks})
gpuvet_publish_headers(gpuvet_checks PUBLIC suites)
target_link_libraries(gpuvet_checks PUBLIC gpuvet_model gpuvet_kernel_headers)

if(GPUVET_CUDA)
  add_library(gpuvet_measurements STATIC ${measurements})
  # A package must not load libraries from where its builder happened to keep them.
  target_compile_definitions(gpuvet_measurements PRIVATE
    GPUVET_TOOLKIT_LIBRARIES="$<$<NOT:$<BOOL:${GPUVET_RELEASE_TOOLCHAIN}>>:${CUDAToolkit_LIBRARY_DIR}>")
  target_link_libraries(gpuvet_measurements PUBLIC gpuvet_checks gpuvet_worker)
endif()
