# The stand-in driver, and the real worker on top of it. None of it goes into bin/.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${stand_in_folder})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${stand_in_folder})
add_compile_options(-O2)
link_libraries(gpuvet_cuda_headers)

function(stand_in_library target file name version)
  add_library(${target} SHARED ${file})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version})
endfunction()
stand_in_library(stand_in_libcuda libcuda.cpp cuda 1)
stand_in_library(stand_in_nvml nvml.cpp nvidia-ml 1)
stand_in_library(stand_in_cublaslt cublaslt.cpp cublasLt ${CUDAToolkit_VERSION_MAJOR})

configure_file(nvidia-cuda-mps-control ${stand_in_folder}/nvidia-cuda-mps-control COPYONLY)

add_library(stand_in_runtime OBJECT runtime.cpp scheduler.cpp kernels.cpp traced_kernels.cpp)
add_executable(stand_in_worker)
target_link_libraries(stand_in_worker gpuvet_worker_main stand_in_runtime)
# The libraries call back into it.
set_target_properties(stand_in_worker PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(stand_in_worker stand_in_libcuda stand_in_nvml stand_in_cublaslt)
