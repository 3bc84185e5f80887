set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
add_custom_target(gpuvet_embed BYPRODUCTS ${embedded}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=${embedded} -P ${PROJECT_SOURCE_DIR}/scripts/cmake/embed.cmake VERBATIM)

# Everything that needs neither the toolkit nor the driver.
file(GLOB core_sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/(cli|gtest|device|probe|sharing|worker)/[^/]*$")
add_library(gpuvet_core STATIC ${core_sources} ${embedded})
add_dependencies(gpuvet_core gpuvet_embed)
target_include_directories(gpuvet_core SYSTEM PRIVATE ${VALIJSON_INCLUDE_DIR})
target_compile_definitions(gpuvet_core PRIVATE VALIJSON_USE_EXCEPTIONS=1)
target_link_libraries(gpuvet_core PUBLIC fmt::fmt nlohmann_json::nlohmann_json
                                  PRIVATE ${gpuvet_file_libraries} simdjson::simdjson Threads::Threads)

# The style and the script of the HTML reports.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.css page/page.js)
file(READ page/page.css page_style)
file(READ page/page.js page_script)
configure_file(page/assets.hpp.in generated/page_assets.hpp @ONLY)
set_source_files_properties(page/html.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(gpuvet ${cli_sources})
target_include_directories(gpuvet SYSTEM PRIVATE ${CLI11_INCLUDE_DIR})
target_link_libraries(gpuvet PRIVATE gpuvet_descriptors)

if(NOT GPUVET_CUDA)
  return()
endif()

# The worker's host code. It leaves the CUDA runtime and the kernels for the program to supply.
file(GLOB measuring_sources CONFIGURE_DEPENDS device/*.cpp probe/*.cpp sharing/*.cpp worker/*.cpp)
list(FILTER measuring_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(gpuvet_measuring STATIC ${measuring_sources})
target_link_libraries(gpuvet_measuring
  PUBLIC gpuvet_core gpuvet_cuda_headers
  PRIVATE benchmark::benchmark Threads::Threads ${CMAKE_DL_LIBS})

add_library(gpuvet_worker_main OBJECT worker/main.cpp)
target_link_libraries(gpuvet_worker_main PUBLIC gpuvet_suites)
add_executable(gpuvet-worker)
target_link_libraries(gpuvet-worker PRIVATE gpuvet_worker_main gpuvet_suites gpuvet_kernels)
add_dependencies(gpuvet gpuvet-worker)

add_executable(gpuvet-gtest gtest/main.cpp)
target_link_libraries(gpuvet-gtest PRIVATE gpuvet_descriptors GTest::gtest)
add_dependencies(gpuvet-gtest gpuvet)
set(programs_folder ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
configure_file(${PROJECT_SOURCE_DIR}/scripts/cmake/check_tests.cmake.in check_tests.cmake @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
  ${CMAKE_CURRENT_BINARY_DIR}/check_tests.cmake)
