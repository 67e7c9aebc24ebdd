cmake_minimum_required(VERSION 3.25)
# C is enabled because Cap'n Proto's package needs it.
project(worldkeep VERSION 0.1.0 LANGUAGES C CXX)

option(WORLDKEEP_TESTS "Build the tests, and treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Compiling sources in batches is some three times as fast.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Targets.cmake)

foreach(folder proto codecs ecs chunks hytale storage service client cli tools bench examples)
  add_subdirectory(${folder})
endforeach()

if(WORLDKEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
