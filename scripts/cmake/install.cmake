# The installed tree can be moved: its parts find each other from where they lie. So the folders
# are fixed, and shared libraries that the target machine lacks can be put into lib/.
set(programs gpuvet)
if(GPUVET_CUDA)
  list(APPEND programs gpuvet-worker gpuvet-gtest)
  set(programs_folder "\${CMAKE_CURRENT_LIST_DIR}/../../bin")
  configure_file(${CMAKE_CURRENT_LIST_DIR}/check_tests.cmake.in installed/check_tests.cmake @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/installed/check_tests.cmake DESTINATION share/gpuvet)
endif()
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
install(TARGETS ${programs} RUNTIME DESTINATION bin)
install(PROGRAMS ${PROJECT_SOURCE_DIR}/scripts/gpuvet-ctest DESTINATION bin)
file(GLOB data_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/results-schema/*.json)
install(FILES ${data_files} DESTINATION share/gpuvet)
