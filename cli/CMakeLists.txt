add_executable(worldkeep
  block.cc command_line.cc demo.cc export.cc fetch.cc import.cc main.cc output.cc progress_bar.cc
  serve.cc session.cc stats.cc totals.cc)
worldkeep_configure(worldkeep)
target_link_libraries(worldkeep PRIVATE
  worldkeep::client worldkeep::hytale worldkeep::service absl::strings CLI11::CLI11)
set_source_files_properties(command_line.cc PROPERTIES
  COMPILE_DEFINITIONS WORLDKEEP_VERSION="${PROJECT_VERSION}")
