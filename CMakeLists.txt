cmake_minimum_required(VERSION 3.25)
project(worldkeep VERSION 1.1.0 LANGUAGES CXX
  DESCRIPTION "stores voxel worlds and streams them to game servers")

# Inside a game's build there are only the libraries, and RocksDB is needed only if it is asked for.
if(PROJECT_IS_TOP_LEVEL)
  option(WORLDKEEP_TESTS "Build the tests, and treat warnings as errors" OFF)
  set(WORLDKEEP_STORAGE ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
else()
  option(WORLDKEEP_STORAGE "Build worldkeep::storage, which needs RocksDB" OFF)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# Compiling sources in batches is some three times as fast.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
# A game may be a shared library. The second line keeps that from costing any inlining.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

include(cmake/Dependencies.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Targets.cmake)

foreach(folder proto util codecs ecs chunks games/traits records compare jobs world wire client)
  add_subdirectory(${folder})
endforeach()
if(WORLDKEEP_STORAGE)
  foreach(folder hytale/column luanti/column games storage)
    add_subdirectory(${folder})
  endforeach()
endif()

if(PROJECT_IS_TOP_LEVEL)
  foreach(folder backup map saves hytale luanti service console cli python packaging tools bench
                 examples)
    add_subdirectory(${folder})
  endforeach()
  if(WORLDKEEP_TESTS)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
