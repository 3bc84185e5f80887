# The installed tree can be moved: its parts find each other from where they lie, so the folders are
# fixed. Shared libraries that the target machine lacks belong in lib/gpuvet/.
set(programs gpuvet)
if(GPUVET_CUDA)
  list(APPEND programs gpuvet-worker gpuvet-gtest ${gpuvet_second_worker})
  set(programs_folder "\${CMAKE_CURRENT_LIST_DIR}/../../bin")
  configure_file(scripts/cmake/check_tests.cmake.in installed/check_tests.cmake @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/installed/check_tests.cmake DESTINATION share/gpuvet)
endif()
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/gpuvet")
install(TARGETS ${programs} RUNTIME DESTINATION bin)
install(PROGRAMS scripts/gpuvet-ctest scripts/slurm/gpuvet-slurm scripts/slurm/gpuvet-slurm-health
                 scripts/slurm/gpuvet-slurm-prolog scripts/kubernetes/gpuvet-kubernetes DESTINATION bin)
install(FILES scripts/gather.bash DESTINATION share/gpuvet)
install(FILES scripts/slurm/node.bash DESTINATION share/gpuvet/slurm)
install(DIRECTORY scripts/kubernetes DESTINATION share/gpuvet FILES_MATCHING PATTERN *.yaml)
install(FILES scripts/packaging/Containerfile DESTINATION share/gpuvet)
install(FILES scripts/packaging/completion.bash RENAME gpuvet
        DESTINATION share/bash-completion/completions)

# As in the source tree, so that the manual's links hold.
install(FILES README.md LICENSE DESTINATION share/doc/gpuvet)
install(DIRECTORY docs results-schema DESTINATION share/doc/gpuvet)
file(GLOB data_files CONFIGURE_DEPENDS results-schema/*.json)
install(FILES ${data_files} DESTINATION share/gpuvet)
install(DIRECTORY suites DESTINATION share/doc/gpuvet FILES_MATCHING PATTERN *.json)

add_custom_command(OUTPUT gpuvet.1 DEPENDS gpuvet scripts/packaging/manual.1.in scripts/cmake/man_page.cmake
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:gpuvet> -DVERSION=${PROJECT_VERSION}
          -DTEMPLATE=${PROJECT_SOURCE_DIR}/scripts/packaging/manual.1.in -DOUTPUT=gpuvet.1
          -P ${PROJECT_SOURCE_DIR}/scripts/cmake/man_page.cmake VERBATIM)
add_custom_target(gpuvet_man_page ALL DEPENDS gpuvet.1)
install(FILES ${PROJECT_BINARY_DIR}/gpuvet.1 DESTINATION share/man/man1 OPTIONAL)

# Installs a shared library under the name that the loader asks for.
function(gpuvet_bundle library)
  file(REAL_PATH ${library} real)
  cmake_path(GET real FILENAME name)
  # elfutils puts its version before the suffix.
  string(REGEX REPLACE "^libelf-.*" libelf.so.1 name ${name})
  string(REGEX MATCH "^.*\\.so\\.[0-9]+" name ${name})
  install(FILES ${real} RENAME ${name} DESTINATION lib/gpuvet)
endfunction()

if(GPUVET_RELEASE_TOOLCHAIN)
  list(FILTER gpuvet_file_libraries EXCLUDE REGEX "\\.a$")
  foreach(library IN LISTS gpuvet_file_libraries)
    gpuvet_bundle(${library})
  endforeach()
  install(DIRECTORY ${GPUVET_RELEASE_TOOLCHAIN}/licenses DESTINATION share/doc/gpuvet)
endif()
if(GPUVET_BUNDLE_CUBLASLT)
  if(GPUVET_BUNDLE_CUBLASLT MATCHES "/")
    set(libraries ${GPUVET_BUNDLE_CUBLASLT})
  else()
    set(libraries ${CUDA_cublasLt_LIBRARY})
  endif()
  foreach(library IN LISTS libraries)
    if(NOT EXISTS ${library})
      message(FATAL_ERROR "GPUVET_BUNDLE_CUBLASLT: ${library} does not exist.")
    endif()
    gpuvet_bundle(${library})
  endforeach()
endif()
