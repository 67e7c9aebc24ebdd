set(WORLDKEEP_PROTO_PATH ${PROJECT_BINARY_DIR}/include)

if(WORLDKEEP_TESTS AND NOT WORLDKEEP_SANITIZER)
  # What a newer library deprecates still works.
  set(WORLDKEEP_STRICT -Werror -Wno-error=deprecated-declarations)
endif()

# Gives a target our include paths and warnings. A game that links it sees only include/.
function(worldkeep_configure target)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra ${WORLDKEEP_STRICT})
  # g++ 12 raises the first two falsely, inside std::string and absl::StatusOr, when it optimises.
  # It raises the third because it takes a source in a batch for a header.
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-restrict -Wno-subobject-linkage>)
endfunction()

# Defines worldkeep::NAME.
function(worldkeep_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(worldkeep_${name} STATIC ${arg_SOURCES})
  add_library(worldkeep::${name} ALIAS worldkeep_${name})
  worldkeep_configure(worldkeep_${name})
  target_link_libraries(worldkeep_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
