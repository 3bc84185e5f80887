# No target has the source tree on its include path. Each sees a folder's headers only by linking
# that folder's target, so an include against the layers' order does not compile.
function(gpuvet_publish_headers target scope folder)
  set(link ${PROJECT_BINARY_DIR}/include/${target}/${folder})
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${link} SYMBOLIC)
  target_include_directories(${target} ${scope} ${PROJECT_BINARY_DIR}/include/${target})
endfunction()

# The library gpuvet_NAME, of all that is in harness/NAME but the programs' main.cpp. The layers
# that it uses must have been declared before it, so there is no cycle.
function(gpuvet_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(gpuvet_${name} STATIC ${sources})
  gpuvet_publish_headers(gpuvet_${name} PUBLIC harness/${name})
  foreach(used IN LISTS layer_USES)
    if(NOT TARGET gpuvet_${used})
      message(FATAL_ERROR "The layer ${name} may not use ${used}, which comes after it.")
    endif()
    target_link_libraries(gpuvet_${name} PUBLIC gpuvet_${used})
  endforeach()
  target_link_libraries(gpuvet_${name} PRIVATE ${layer_LIBRARIES})
endfunction()
