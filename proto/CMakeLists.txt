find_program(WORLDKEEP_CAPNP capnp REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated)
set(out ${generated}/worldkeep/proto)
file(MAKE_DIRECTORY ${out})

foreach(schema document.capnp storage.capnp)
  add_custom_command(
    OUTPUT ${out}/${schema}.c++ ${out}/${schema}.h
    COMMAND ${WORLDKEEP_CAPNP} compile -oc++:${out}
            -I ${capnp_INCLUDEDIR} --src-prefix=${CMAKE_CURRENT_SOURCE_DIR}
            ${CMAKE_CURRENT_SOURCE_DIR}/${schema}
    DEPENDS ${schema}
    VERBATIM)
  list(APPEND record_sources ${out}/${schema}.c++)
endforeach()
add_library(worldkeep_records STATIC ${record_sources})
set_target_properties(worldkeep_records PROPERTIES UNITY_BUILD OFF)
add_library(worldkeep::records ALIAS worldkeep_records)
target_include_directories(worldkeep_records SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_compile_definitions(worldkeep_records PUBLIC
  WORLDKEEP_OLD_CAPNP=$<VERSION_LESS:${capnp_VERSION},0.10>)
target_compile_options(worldkeep_records PRIVATE
  $<$<CXX_COMPILER_ID:Clang>:-include${CMAKE_CURRENT_SOURCE_DIR}/internal/capnp_clang.h>)
target_link_libraries(worldkeep_records PUBLIC PkgConfig::capnp)

# protoc sees the files through the link worldkeep/proto, so that they import each other by that path.
foreach(name admin history jobs live plain worldkeep worlds)
  set(outputs ${out}/${name}.pb.cc ${out}/${name}.pb.h)
  set(grpc_options "")
  if(NOT name STREQUAL "plain")
    list(APPEND outputs ${out}/${name}.grpc.pb.cc ${out}/${name}.grpc.pb.h)
    set(grpc_options --grpc_out=${generated}
                     --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  endif()
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc -I ${WORLDKEEP_INCLUDE_DIR} --cpp_out=${generated} ${grpc_options}
            worldkeep/proto/${name}.proto
    DEPENDS admin.proto history.proto jobs.proto live.proto plain.proto worldkeep.proto worlds.proto
    VERBATIM)
  list(APPEND api_sources ${outputs})
endforeach()
set_source_files_properties(${api_sources} PROPERTIES COMPILE_OPTIONS -w)
worldkeep_library(api
  SOURCES internal/admin_wire.cc internal/history_wire.cc internal/jobs_wire.cc internal/live_wire.cc
          internal/plain_document.cc internal/wire.cc internal/worlds_wire.cc ${api_sources}
  PUBLIC worldkeep::chunks gRPC::grpc++ protobuf::libprotobuf
  PRIVATE absl::synchronization)
target_include_directories(worldkeep_api SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
