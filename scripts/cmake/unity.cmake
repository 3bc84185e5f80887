# Compiles the C++ files of each target as one unit, and the host tests folder by folder. Most of a
# small file's time goes into the same headers and templates, which a unit compiles once. The
# price: names that are local to a file must still differ within their namespace.
function(gpuvet_unite folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(sources ${target} SOURCES)
    if(NOT sources OR type MATCHES "UTILITY|INTERFACE")
      continue()
    endif()
    # The kernels stay apart, and so does what is generated, which changes with every commit.
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    list(LENGTH sources count)
    if(count LESS 2)
      continue()
    endif()
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
      cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${source} generated)
      set(group all)
      if(target STREQUAL host_tests)
        cmake_path(GET source PARENT_PATH parent)
        cmake_path(GET parent FILENAME group)
      endif()
      if(NOT generated)
        # Clang's analyzer looks into included source files only under this name.
        set_source_files_properties(${source} TARGET_DIRECTORY ${target}
                                    PROPERTIES UNITY_GROUP UnifiedSource_${group})
      endif()
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
      UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(each IN LISTS folders)
    gpuvet_unite(${each})
  endforeach()
endfunction()
