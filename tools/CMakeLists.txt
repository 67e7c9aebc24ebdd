worldkeep_library(tools
  SOURCES child.cc
  PUBLIC worldkeep::util)

add_executable(worldkeep-pest pest.cc)
worldkeep_configure(worldkeep-pest)
target_link_libraries(worldkeep-pest PRIVATE worldkeep::api)
