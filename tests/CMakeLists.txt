find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# The system's Python comes first, since it is the one that has the distribution's packages.
find_program(WORLDKEEP_PYTHON python3 HINTS /usr/bin REQUIRED)

# The tests' own code need not be fast, and builds twice as quickly so.
add_compile_options(-O0)

worldkeep_library(test_support
  SOURCES support/checks.cc support/random.cc
  PUBLIC worldkeep::chunks GTest::gmock GTest::gtest_main)

function(worldkeep_test folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  list(TRANSFORM arg_SOURCES PREPEND ${folder}/)
  add_executable(${folder}_test ${arg_SOURCES})
  set_target_properties(${folder}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${folder}_test PRIVATE -Wall -Wextra -Werror)
  target_link_libraries(${folder}_test PRIVATE worldkeep::test_support ${arg_LINK})
  gtest_discover_tests(${folder}_test TEST_PREFIX ${folder}/ NO_PRETTY_VALUES
    DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 180)
endfunction()

worldkeep_test(codecs SOURCES builder_codec_test.cc forms_test.cc vocabulary_test.cc)
worldkeep_test(ecs
  SOURCES definitions_test.cc holder_test.cc schedule_test.cc store_model_test.cc store_test.cc)
worldkeep_test(chunks
  SOURCES built_ins_test.cc entity_store_test.cc model_test.cc packing_test.cc
          real_worlds_test.cc records_test.cc
          world_blocks_test.cc world_fixture.cc world_loading_test.cc world_saving_test.cc
          world_sharing_test.cc
  LINK PkgConfig::libhwy worldkeep::hytale worldkeep::storage worldkeep::tools)
target_compile_definitions(chunks_test PRIVATE WORLDKEEP_DOCS="${PROJECT_SOURCE_DIR}/docs"
  WORLDKEEP_PYTHON="${WORLDKEEP_PYTHON}")
worldkeep_test(hytale SOURCES column_document_test.cc region_file_test.cc LINK worldkeep::hytale)
worldkeep_test(storage
  SOURCES backup_test.cc commits_test.cc conformance_test.cc edits_test.cc history_model_test.cc
          history_test.cc jobs_test.cc leases_test.cc repack_test.cc
          streams_test.cc universe_test.cc
  LINK worldkeep::client worldkeep::storage worldkeep::tools)
target_compile_definitions(storage_test PRIVATE WORLDKEEP_PROGRAM="$<TARGET_FILE:worldkeep>")
add_dependencies(storage_test worldkeep)

add_library(test-killer MODULE support/killer.cc)
worldkeep_configure(test-killer)

add_executable(test-trader service/trader.cc)
worldkeep_configure(test-trader)
target_link_libraries(test-trader PRIVATE worldkeep::client)

set(stubs ${CMAKE_CURRENT_BINARY_DIR}/python)
file(MAKE_DIRECTORY ${stubs})
file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/*.proto)
list(TRANSFORM protos REPLACE ".*/" "worldkeep/proto/" OUTPUT_VARIABLE linked_protos)
add_custom_command(
  OUTPUT ${stubs}/worldkeep/proto/worldkeep_pb2.py
  COMMAND protobuf::protoc -I ${WORLDKEEP_INCLUDE_DIR} --python_out=${stubs} --grpc_out=${stubs}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_python_plugin> ${linked_protos}
  DEPENDS ${protos}
  VERBATIM)
add_custom_target(python_stubs ALL DEPENDS ${stubs}/worldkeep/proto/worldkeep_pb2.py)

foreach(test cli/backup cli/commands cli/edit cli/history cli/import cli/inspect cli/live
             cli/real_admin cli/real_history cli/real_saves cli/repair cli/terminal
             examples/examples service/api service/conservation service/operation service/streams)
  add_test(NAME ${test} COMMAND ${WORLDKEEP_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${test}_test.py)
  set_tests_properties(${test} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200 COST 100 ENVIRONMENT
    "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support:${stubs};WORLDKEEP_PROGRAM=$<TARGET_FILE:worldkeep>;WORLDKEEP_KILLER=$<TARGET_FILE:test-killer>")
endforeach()
