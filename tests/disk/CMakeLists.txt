worldkeep_library(disk SOURCES image.cc operation.cc)
target_compile_options(worldkeep_disk PRIVATE -O2)

add_library(disk_watch OBJECT watch.cc)
add_library(test-disk MODULE operation.cc preload.cc)
target_link_libraries(test-disk PRIVATE disk_watch)
foreach(target disk_watch test-disk)
  worldkeep_configure(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  # It is preloaded into programs that have no sanitizer, too.
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
endforeach()
