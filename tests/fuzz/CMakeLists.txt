add_library(fuzz_properties STATIC properties.cpp)
target_link_libraries(fuzz_properties PUBLIC gpuvet_descriptors)

# Without libFuzzer one target is still compiled, so that it cannot rot.
if(NOT GPUVET_FUZZ)
  add_library(fuzz_target OBJECT target.cpp)
  target_compile_definitions(fuzz_target PRIVATE PROPERTY="kernel_log")
  return()
endif()
foreach(property kernel_log nvidia_smi binary_formats names_and_versions)
  add_executable(fuzz_${property} target.cpp)
  target_compile_definitions(fuzz_${property} PRIVATE PROPERTY="${property}")
  target_link_libraries(fuzz_${property} fuzz_properties -fsanitize=fuzzer)
endforeach()
