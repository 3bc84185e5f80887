# GPUVET_FOR_THIS_NODE: the quickest build that can check this machine, for scripts/run.

# Sets `variable` to the architectures of the GPUs that CUDA shows here. Where it shows none, the
# run must still come about and name the cause, so one architecture is built, with its PTX.
function(gpuvet_present_architectures variable nvcc)
  gpuvet_offered_architectures(offered ${nvcc} OFF)
  find_program(path ${nvcc} NO_CACHE REQUIRED)
  file(REAL_PATH ${path} path)
  cmake_path(REPLACE_FILENAME path __nvcc_device_query)
  # It calls the driver, which may hang.
  execute_process(COMMAND ${path} TIMEOUT 20 RESULT_VARIABLE status OUTPUT_VARIABLE answer ERROR_QUIET)
  set(present "")
  if(status EQUAL 0)
    string(REGEX MATCHALL "[0-9]+" present "${answer}")
  endif()
  if(present)
    list(REMOVE_DUPLICATES present)
    list(TRANSFORM present APPEND -real)
    set(lacking ${present})
    list(REMOVE_ITEM lacking ${offered})
    # For a GPU that this toolkit does not know, the run says what can be done.
    if(lacking)
      set(present ${offered})
    endif()
  else()
    list(GET offered 0 oldest)
    string(REPLACE -real "" present ${oldest})
    message(NOTICE "gpuvet: CUDA shows no GPU here, so the kernels are built for sm_${present} and "
                   "as PTX. The run will say why there is none.")
  endif()
  set(${variable} ${present} PARENT_SCOPE)
endfunction()

# Compiles the sources of the other targets as part of `target`.
function(gpuvet_merge_into target)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/nothing.cpp CONTENT "")
  foreach(other IN LISTS ARGN)
    get_target_property(folder ${other} SOURCE_DIR)
    get_target_property(sources ${other} SOURCES)
    list(TRANSFORM sources PREPEND ${folder}/ REGEX "^[^/]")
    target_sources(${target} PRIVATE ${sources})
    target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:${other},INCLUDE_DIRECTORIES>)
    target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:${other},COMPILE_DEFINITIONS>)
    set_target_properties(${other} PROPERTIES SOURCES ${PROJECT_BINARY_DIR}/nothing.cpp)
  endforeach()
endfunction()

function(gpuvet_lighten)
  # What only supervises and judges one run needs no optimising. What measures keeps it.
  foreach(name base model node checks analysis judge run import output apps)
    target_compile_options(gpuvet_${name} PRIVATE -O0)
  endforeach()
  target_compile_options(gpuvet PRIVATE -O0)
  # A third of each unit's time goes into the same templates, so few cores do better with few units.
  execute_process(COMMAND nproc OUTPUT_VARIABLE cores OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(cores LESS 4)
    gpuvet_merge_into(gpuvet_base gpuvet_model gpuvet_node gpuvet_checks gpuvet_analysis gpuvet_judge)
    gpuvet_merge_into(gpuvet_run gpuvet_import gpuvet_output gpuvet_apps gpuvet)
    gpuvet_merge_into(gpuvet_worker gpuvet_measurements gpuvet_worker_main)
  endif()
endfunction()
