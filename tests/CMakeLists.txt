find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# The system's Python comes first, since it is the one that has the distribution's packages.
find_program(WORLDKEEP_PYTHON python3 HINTS /usr/bin REQUIRED)

# The tests' own code need not be fast, and builds twice as quickly so.
add_compile_options(-O0)

worldkeep_library(newer_column SOURCES support/newer_column.cc PUBLIC worldkeep::records)
worldkeep_library(test_support
  SOURCES support/checks.cc support/random.cc support/stamped.cc
  PUBLIC worldkeep::newer_column GTest::gmock GTest::gtest_main)

function(worldkeep_test folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  list(TRANSFORM arg_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/tests/${folder}/)
  add_executable(${folder}_test ${arg_SOURCES})
  set_target_properties(${folder}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  worldkeep_configure(${folder}_test)
  target_link_libraries(${folder}_test PRIVATE worldkeep::test_support ${arg_LINK})
  gtest_discover_tests(${folder}_test TEST_PREFIX ${folder}/ NO_PRETTY_VALUES
    DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 1200)
endfunction()

worldkeep_test(codecs SOURCES builder_codec_test.cc forms_test.cc vocabulary_test.cc)
worldkeep_test(ecs
  SOURCES definitions_test.cc holder_test.cc schedule_test.cc store_model_test.cc store_test.cc)
worldkeep_test(util SOURCES files_test.cc)
worldkeep_test(chunks SOURCES entity_store_test.cc model_test.cc)
worldkeep_test(records SOURCES packing_test.cc records_test.cc LINK PkgConfig::libhwy)
worldkeep_test(world
  SOURCES built_ins_test.cc hytale_items_test.cc real_worlds_test.cc world_blocks_test.cc
          world_borders_test.cc
          world_building_test.cc world_changes_test.cc world_fixture.cc world_loading_test.cc
          world_resources_test.cc world_saving_test.cc world_scale_test.cc world_sharing_test.cc
          world_ticks_test.cc world_values_test.cc
  LINK worldkeep::hytale worldkeep::storage worldkeep::tools)
target_compile_definitions(world_test PRIVATE WORLDKEEP_DOCS="${PROJECT_SOURCE_DIR}/docs"
  WORLDKEEP_PYTHON="${WORLDKEEP_PYTHON}")
worldkeep_test(hytale SOURCES column_document_test.cc layouts_test.cc region_file_test.cc
          save_test.cc
  LINK worldkeep::hytale)
worldkeep_test(storage
  SOURCES backup_test.cc commits_test.cc conformance_test.cc edits_test.cc growth_test.cc
          history_model_test.cc history_test.cc jobs_test.cc leases_test.cc repack_test.cc
          streams_test.cc transfer_test.cc universe_test.cc
  LINK worldkeep::backup worldkeep::storage worldkeep::tools)
worldkeep_test(service SOURCES fair_pool_test.cc LINK worldkeep::service)
# TSan cannot see through gRPC.
if(NOT WORLDKEEP_SANITIZER STREQUAL "tsan")
  target_link_libraries(storage_test PRIVATE worldkeep::client)
  target_compile_definitions(storage_test PRIVATE WORLDKEEP_PROGRAM="$<TARGET_FILE:worldkeep>")
  add_dependencies(storage_test worldkeep)
endif()

foreach(folder disk faults fuzz stress)
  add_subdirectory(${folder})
endforeach()

add_library(shown_in_1_0 OBJECT compat/shown_in_1_0.cc)
worldkeep_configure(shown_in_1_0)
target_link_libraries(shown_in_1_0 PRIVATE worldkeep::world)

foreach(game trader wanderer)
  add_executable(test-${game} service/${game}.cc)
  worldkeep_configure(test-${game})
  target_link_libraries(test-${game} PRIVATE worldkeep::client)
endforeach()

set(environment
  "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support:${PROJECT_BINARY_DIR}/python"
  "WORLDKEEP_PROGRAM=$<TARGET_FILE:worldkeep>" "WORLDKEEP_PRELOAD=$<TARGET_FILE:test-disk>"
  "WORLDKEEP_SANITIZER=${WORLDKEEP_SANITIZER}")

# Further arguments go to add_test.
function(worldkeep_python_test test seconds)
  add_test(NAME ${test} ${ARGN}
    COMMAND ${WORLDKEEP_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${test}_test.py)
  set_tests_properties(${test} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT ${seconds} COST 100
    ENVIRONMENT "${environment}")
endfunction()

foreach(test cli/backup cli/backup_rules cli/commands cli/edit cli/failures cli/game_rules
             cli/history cli/import cli/inspect cli/layouts cli/live cli/fixing cli/mirror
             cli/real_admin cli/real_history cli/real_saves cli/repair cli/terminal cli/unread
             cli/whole_universe cli/write_back cli/year client/network compat/layouts
             compat/samples compat/surface console/http console/tiles examples/examples
             luanti/bridge luanti/commands luanti/files
             luanti/real_worlds python/client service/api service/authority
             service/block_rules service/borders service/cell_changes service/comments
             service/compact service/conservation
             service/deliveries service/fairness service/layouts service/limits service/lists
             service/operation service/portions service/refusals service/staying_up
             service/streams stress/stress tools/lint)
  worldkeep_python_test(${test} 1200)
endforeach()
# A reader's own programs have no sanitizer, so they cannot link libraries that have.
if(NOT WORLDKEEP_SANITIZER)
  worldkeep_python_test(compat/programs 1200)
  worldkeep_python_test(docs/manual 1200)
endif()
worldkeep_python_test(packaging/driver 1200)

# ctest runs these only with -C. All but the last need what `./dev package` leaves.
worldkeep_python_test(packaging/deb 2400 CONFIGURATIONS package)
worldkeep_python_test(packaging/lintian 1200 CONFIGURATIONS package)
worldkeep_python_test(packaging/tarball 1200 CONFIGURATIONS package)
worldkeep_python_test(packaging/bare 10800 CONFIGURATIONS bare)

# These need Luanti's server, so ctest runs them only with -C luanti.
foreach(test game light manual)
  worldkeep_python_test(luanti/${test} 600 CONFIGURATIONS luanti)
endforeach()

# These need Chromium, so ctest runs them only with -C console.
foreach(test access flows real_worlds)
  worldkeep_python_test(console/${test} 900 CONFIGURATIONS console)
endforeach()

# These need a cluster, so ctest runs them only with -C mongodb. Those that make it fail run alone.
if(WORLDKEEP_MONGODB)
  add_executable(mongodb_test mongodb/engine_test.cc)
  worldkeep_configure(mongodb_test)
  set_target_properties(mongodb_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(mongodb_test PRIVATE
    worldkeep::storage worldkeep::test_support PkgConfig::libmongoc)
  add_test(NAME mongodb/engine CONFIGURATIONS mongodb COMMAND mongodb_test)
  worldkeep_python_test(mongodb/cluster 1200 CONFIGURATIONS mongodb)
  worldkeep_python_test(mongodb/release 1200 CONFIGURATIONS mongodb)
  worldkeep_python_test(mongodb/secured 1200 CONFIGURATIONS mongodb)
  set_tests_properties(mongodb/engine mongodb/cluster mongodb/secured PROPERTIES
    RUN_SERIAL ON TIMEOUT 1200 ENVIRONMENT "${environment}")
  add_custom_target(freeze
    COMMAND ${CMAKE_COMMAND} -E env ${environment}
            ${WORLDKEEP_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/compat/freeze.py
    DEPENDS worldkeep python_stubs
    VERBATIM)
  foreach(way InProcess Grpc)
    add_test(NAME mongodb/conformance/${way} CONFIGURATIONS mongodb
      COMMAND storage_test --gtest_filter=*Conformance.*/${way})
    set_tests_properties(mongodb/conformance/${way} PROPERTIES TIMEOUT 1200)
  endforeach()
endif()
