set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(stand_in_folder ${CMAKE_CURRENT_BINARY_DIR}/stand_in/lib)
add_subdirectory(stand_in)
add_subdirectory(kernels)
