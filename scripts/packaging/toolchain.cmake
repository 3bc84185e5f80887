# Builds with what scripts/packaging/toolchain has prepared, so that the programs need only glibc 2.28.
set(top ${CMAKE_CURRENT_LIST_DIR}/../../build-toolchain)
if(NOT EXISTS ${top}/made-by)
  message(FATAL_ERROR "Run scripts/packaging/toolchain first, or just scripts/package.")
endif()
file(REAL_PATH ${top} top)
set(CMAKE_CXX_COMPILER ${top}/gcc/bin/x86_64-conda-linux-gnu-g++)
set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
set(CMAKE_PREFIX_PATH ${top}/static ${top}/shared)
# This system's libraries need this system's glibc.
set(CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL")
set(CMAKE_SHARED_LINKER_FLAGS_INIT ${CMAKE_EXE_LINKER_FLAGS_INIT})

set(GPUVET_RELEASE_TOOLCHAIN ${top})
set(GPUVET_SECOND_NVCC ${top}/cuda12/bin/nvcc CACHE FILEPATH "")
