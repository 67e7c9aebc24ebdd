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
  list(APPEND schema_sources ${out}/${schema}.c++)
endforeach()
add_library(worldkeep_schemas STATIC ${schema_sources})
set_target_properties(worldkeep_schemas PROPERTIES UNITY_BUILD OFF)
add_library(worldkeep::schemas ALIAS worldkeep_schemas)
target_include_directories(worldkeep_schemas SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_compile_definitions(worldkeep_schemas PUBLIC
  WORLDKEEP_OLD_CAPNP=$<VERSION_LESS:${capnp_VERSION},0.10>)
target_compile_options(worldkeep_schemas PRIVATE
  $<$<CXX_COMPILER_ID:Clang>:-include${CMAKE_CURRENT_SOURCE_DIR}/capnp_clang.h>)
target_link_libraries(worldkeep_schemas PUBLIC PkgConfig::capnp)

# The .proto files import each other as worldkeep/proto/NAME.proto, and programs in other languages
# make their stubs from these copies.
file(GLOB definitions CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.proto *.capnp)
foreach(name IN LISTS definitions)
  configure_file(${name} ${WORLDKEEP_PROTO_PATH}/worldkeep/proto/${name} COPYONLY)
endforeach()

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
    COMMAND protobuf::protoc -I ${WORLDKEEP_PROTO_PATH} --cpp_out=${generated} ${grpc_options}
            worldkeep/proto/${name}.proto
    DEPENDS admin.proto history.proto jobs.proto live.proto plain.proto worldkeep.proto worlds.proto
    VERBATIM)
  list(APPEND api_sources ${outputs})
endforeach()
set_source_files_properties(${api_sources} PROPERTIES COMPILE_OPTIONS -w)
worldkeep_library(api SOURCES ${api_sources} PUBLIC gRPC::grpc++ protobuf::libprotobuf)
target_include_directories(worldkeep_api SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
