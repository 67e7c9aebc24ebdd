add_executable(worldkeep-stress checker.cc client.cc event.cc main.cc nodes.cc proxy.cc run.cc)
worldkeep_configure(worldkeep-stress)
target_link_libraries(worldkeep-stress PRIVATE
  worldkeep::client worldkeep::disk worldkeep::test_support worldkeep::tools)
target_compile_definitions(worldkeep-stress PRIVATE WORLDKEEP_PRELOAD="$<TARGET_FILE:test-disk>"
  WORLDKEEP_CLOCK="$<TARGET_FILE:test-clock>")
add_dependencies(worldkeep-stress test-clock test-disk worldkeep worldkeep-pest)

add_library(test-clock MODULE clock.cc)
worldkeep_configure(test-clock)

# The command's own objects, with FaultPoint and fdatasync replaced.
add_executable(test-planted planted.cc $<TARGET_OBJECTS:worldkeep>)
worldkeep_configure(test-planted)
target_link_libraries(test-planted PRIVATE $<TARGET_PROPERTY:worldkeep,LINK_LIBRARIES>)
set_target_properties(test-planted PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(test-planted worldkeep)
