file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_library(kernel_test_cases OBJECT ${sources})
target_link_libraries(kernel_test_cases PUBLIC gpuvet_worker GTest::gtest_main)

add_executable(kernel_tests)
target_link_libraries(kernel_tests kernel_test_cases gpuvet_kernels)
add_test(NAME kernels.on_gpu COMMAND kernel_tests)
set_tests_properties(kernels.on_gpu PROPERTIES LABELS "kernels;gpu" RESOURCE_LOCK gpu
                     SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")

add_executable(stand_in_kernel_tests)
target_link_libraries(stand_in_kernel_tests kernel_test_cases stand_in_runtime)
add_test(NAME kernels.of_the_stand_in COMMAND stand_in_kernel_tests)
set_tests_properties(kernels.of_the_stand_in PROPERTIES LABELS host)
