add_link_options(LINKER:--as-needed)

# Designated initializers leave fields at their defaults on purpose.
set(warnings -Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wpedantic>")
if(GPUVET_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>
                      $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()

if(GPUVET_RELEASE_TOOLCHAIN)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fmacro-prefix-map=${GPUVET_RELEASE_TOOLCHAIN}/=>)
endif()

# Host code is seldom the bottleneck, and -O3 takes half as long again to compile.
string(REPLACE "-O3" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

if(GPUVET_SANITIZE)
  # UBSan's messages would add 130 MB of data and relocations to a program that the tests start
  # thousands of times. So it traps, and ASAN_OPTIONS=handle_sigill=1 prints the place.
  set(sanitizers -fsanitize=address,undefined -fsanitize-undefined-trap-on-error)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-g1;-D_GLIBCXX_ASSERTIONS>")
  add_link_options(${sanitizers})
endif()
if(GPUVET_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
