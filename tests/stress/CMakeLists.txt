add_executable(worldkeep-stress checker.cc client.cc event.cc main.cc nodes.cc proxy.cc run.cc)
worldkeep_configure(worldkeep-stress)
target_link_libraries(worldkeep-stress PRIVATE
  worldkeep::client worldkeep::disk worldkeep::test_support worldkeep::tools)
target_compile_definitions(worldkeep-stress PRIVATE WORLDKEEP_PRELOAD="$<TARGET_FILE:test-disk>"
  WORLDKEEP_CLOCK="$<TARGET_FILE:test-clock>")
add_dependencies(worldkeep-stress test-clock test-disk worldkeep worldkeep-pest)

add_library(test-clock MODULE clock.cc)
worldkeep_configure(test-clock)

# The command's own objects, with these functions wrapped.
add_executable(test-planted planted.cc $<TARGET_OBJECTS:worldkeep>)
worldkeep_configure(test-planted)
target_link_libraries(test-planted PRIVATE $<TARGET_PROPERTY:worldkeep,LINK_LIBRARIES>)
set_target_properties(test-planted PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(test-planted worldkeep)
function(wrap macro folder source symbol)
  # The linker can only come between files that are compiled apart.
  set_source_files_properties(${PROJECT_SOURCE_DIR}/${folder}/${source}
    TARGET_DIRECTORY worldkeep_${folder} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_compile_definitions(test-planted PRIVATE ${macro}="${symbol}")
  target_link_options(test-planted PRIVATE LINKER:--wrap=${symbol})
endfunction()
wrap(WK_CHECK_WRITE storage internal/claims.cc
  _ZNK9worldkeep6Leases10CheckWriteENS_7LeaseIdERKNS_5WriteE)
wrap(WK_FIND_COMMIT storage internal/moment.cc
  _ZNK9worldkeep6Moment10FindCommitENS_4UuidE)
wrap(WK_NEXT storage internal/load_cursor.cc
  _ZN9worldkeep10LoadCursor4NextEv)
wrap(WK_PREPARE storage internal/commit_check.cc
  _ZN9worldkeep13PrepareWritesERKNS_6MomentERNS_13CommitRequestE)
wrap(WK_PUBLISH storage internal/feed.cc
  _ZN9worldkeep4Feed7PublishESt10shared_ptrIKNS_6MomentEERKSt6vectorINS_13ChangedColumnESaIS6_EE)
wrap(WK_TO_BSON hytale column_document.cc
  _ZN9worldkeep6hytale12ColumnToBsonB5cxx11ENS_8DocumentE)
