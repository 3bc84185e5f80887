# Machine code serves the later minor versions of its major one, so the first of each major version
# covers every GPU. Sets `variable` to those that `nvcc` offers, and PTX of the newest.
function(gpuvet_offered_architectures variable nvcc majors_only)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE offered COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" offered "${offered}")
  # Maxwell, which lacks atomics that the checks use; and Jetson, DRIVE and other systems on a chip.
  list(REMOVE_ITEM offered 50 52 53 62 72 87 88 101 110)
  list(REMOVE_DUPLICATES offered)
  list(SORT offered COMPARE NATURAL)
  set(chosen "")
  set(last_major 0)
  foreach(architecture IN LISTS offered)
    math(EXPR major "${architecture} / 10")
    if(NOT majors_only OR major GREATER last_major)
      list(APPEND chosen ${architecture}-real)
      set(newest ${architecture})
    endif()
    set(last_major ${major})
  endforeach()
  set(${variable} ${chosen} ${newest}-virtual PARENT_SCOPE)
endfunction()

# Gives `target` the headers of a toolkit, and the definitions that say what its kernels were built
# for. It has no runtime, which the tests replace with a stand-in.
function(gpuvet_add_toolkit_headers target include_folders architectures)
  set(machine_code ${architectures})
  set(ptx ${architectures})
  list(FILTER machine_code EXCLUDE REGEX "-virtual$")
  list(FILTER ptx EXCLUDE REGEX "-real$")
  foreach(kind machine_code ptx)
    list(TRANSFORM ${kind} REPLACE "[^0-9].*" "")
  endforeach()
  message(STATUS "Machine code for ${machine_code}; PTX for ${ptx}")
  add_library(${target} INTERFACE)
  target_include_directories(${target} SYSTEM INTERFACE ${include_folders})
  target_compile_definitions(${target} INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:GPUVET_ARCHITECTURES=$<JOIN:${machine_code},$<COMMA>>>"
    "$<$<COMPILE_LANGUAGE:CXX>:GPUVET_PTX_ARCHITECTURES=$<JOIN:${ptx},$<COMMA>>>")
endfunction()
