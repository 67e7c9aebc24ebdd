# The package and the stubs that it needs, in a folder that can go on PYTHONPATH.
set(out ${PROJECT_BINARY_DIR}/python)
file(MAKE_DIRECTORY ${out})

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} worldkeep/client/*.py)
foreach(module IN LISTS modules)
  configure_file(${module} ${out}/${module} COPYONLY)
endforeach()

file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/*.proto)
list(TRANSFORM protos REPLACE ".*/" "worldkeep/proto/" OUTPUT_VARIABLE names)
add_custom_command(
  OUTPUT ${out}/worldkeep/proto/worldkeep_pb2.py
  COMMAND protobuf::protoc -I ${WORLDKEEP_PROTO_PATH} --python_out=${out} --grpc_out=${out}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_python_plugin> ${names}
  DEPENDS ${protos}
  VERBATIM)
add_custom_target(python_stubs ALL DEPENDS ${out}/worldkeep/proto/worldkeep_pb2.py)
