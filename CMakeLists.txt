cmake_minimum_required(VERSION 4.4)
project(drumlin VERSION 0.1.0 LANGUAGES CXX)

option(DRUMLIN_TESTS "Build the tests" OFF)
set(DRUMLIN_APART "^$" CACHE STRING "A pattern of the folders in src/ to compile file by file")

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Drumlin needs GCC 16 or later; environment.yml installs it")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Werror=switch -Werror=return-type -Wno-missing-field-initializers)
# When optimising, GCC reports this of the clean-up code for nested aggregates that hold strings.
add_compile_options($<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-Wno-maybe-uninitialized>)
# GCC takes the sources that a folder's unit includes for headers, where private types do not belong.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
include(cmake/pages.cmake)
add_subdirectory(src)
include(cmake/install.cmake)

if(DRUMLIN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
