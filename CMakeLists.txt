cmake_minimum_required(VERSION 3.28)
project(drumlin VERSION 0.1.0 LANGUAGES CXX)

option(DRUMLIN_TESTS "Build the tests" OFF)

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

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
include(cmake/pages.cmake)
add_subdirectory(src)
include(cmake/install.cmake)

if(DRUMLIN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
