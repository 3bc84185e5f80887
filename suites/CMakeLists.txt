file(GLOB_RECURSE all_sources CONFIGURE_DEPENDS *.cpp)

# These categories only judge facts, so one compilation serves every program.
file(GLOB passive_sources driver/*.cpp health/*.cpp)
list(REMOVE_ITEM all_sources ${passive_sources})
add_library(gpuvet_passive_checks STATIC ${passive_sources})
target_link_libraries(gpuvet_passive_checks PUBLIC gpuvet_core)

# The rest is compiled twice: as descriptors for the programs that link no CUDA, and whole for the
# worker.
set(descriptor_sources ${all_sources})
list(FILTER descriptor_sources EXCLUDE REGEX "\\.worker\\.cpp$")
add_library(gpuvet_descriptors STATIC ${descriptor_sources})
target_link_libraries(gpuvet_descriptors PUBLIC gpuvet_passive_checks)

if(GPUVET_CUDA)
  add_library(gpuvet_suites STATIC ${all_sources})
  # A package must not load libraries from where its builder happened to keep them.
  target_compile_definitions(gpuvet_suites PRIVATE GPUVET_WORKER
    GPUVET_TOOLKIT_LIBRARIES="$<$<NOT:$<BOOL:${GPUVET_RELEASE_TOOLCHAIN}>>:${CUDAToolkit_LIBRARY_DIR}>")
  target_link_libraries(gpuvet_suites PUBLIC gpuvet_passive_checks gpuvet_measuring)
  # Tools should see each file once, and whole.
  set_target_properties(gpuvet_descriptors PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
