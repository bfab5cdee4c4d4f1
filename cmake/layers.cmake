# Every source file shares one precompiled header of the standard library.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
add_library(precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(precompiled PUBLIC fmt::fmt)
target_precompile_headers(precompiled PRIVATE
  <algorithm> <array> <chrono> <filesystem> <functional> <map> <memory> <optional> <ranges> <set>
  <span> <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)

function(reuse_precompiled_header target owner)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${owner})
  endif()
endfunction()

# drumlin_layer(NAME [SEES layer...] [USES library...])
#
# Makes the folder src/NAME a library. Its include path holds only itself and the layers that it
# sees, so an include that points the wrong way does not compile.
function(drumlin_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SEES;USES")
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  set(headers ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${folder} ${headers}/${name} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} STATIC ${sources} ${PROJECT_BINARY_DIR}/precompiled.cpp)
  target_include_directories(${name} PUBLIC ${headers})
  target_link_libraries(${name} PUBLIC ${layer_SEES} PRIVATE ${layer_USES})
  reuse_precompiled_header(${name} precompiled)

  # A folder is compiled as one unit, since its files instantiate much the same templates. So two
  # files of a folder cannot give a private name different meanings.
  set_target_properties(${name} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_MODE GROUP UNITY_BUILD_RELOCATABLE ON)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH parent)
    cmake_path(RELATIVE_PATH parent BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/src)
    if(NOT parent MATCHES "${DRUMLIN_APART}")
      string(MAKE_C_IDENTIFIER ${parent} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
