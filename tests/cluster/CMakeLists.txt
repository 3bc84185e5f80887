# Each runs in namespaces of its own, so its servers have only loopback, and end with it.
foreach(scheduler slurm kubernetes)
  add_test(NAME cluster.${scheduler}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/isolated ${Python3_EXECUTABLE} -B -m unittest ${scheduler}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  # They mostly wait, so they should start first.
  set_tests_properties(cluster.${scheduler} PROPERTIES LABELS "host;cluster" TIMEOUT 400 COST 100
    ENVIRONMENT "GPUVET_BUILD=${PROJECT_BINARY_DIR};GPUVET_CMAKE=${CMAKE_COMMAND}" SKIP_RETURN_CODE 77)
endforeach()
