# Headers lie beside their sources. A link to each folder gives them the prefix worldkeep/.
set(WORLDKEEP_INCLUDE_DIR ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${WORLDKEEP_INCLUDE_DIR}/worldkeep)

if(WORLDKEEP_TESTS AND NOT WORLDKEEP_SANITIZER)
  # What a newer library deprecates still works.
  set(WORLDKEEP_STRICT -Werror -Wno-error=deprecated-declarations)
endif()

# Gives a target of the current folder our include path and warnings.
function(worldkeep_configure target)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX REPLACE "/.*" "" folder ${path})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${WORLDKEEP_INCLUDE_DIR}/worldkeep/${folder}
       SYMBOLIC)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${WORLDKEEP_INCLUDE_DIR}>)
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
