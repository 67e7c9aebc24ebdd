add_executable(worldkeep
  block.cc claims.cc command_line.cc demo.cc export.cc fetch.cc import.cc main.cc options.cc
  output.cc progress_bar.cc serve.cc session.cc set_block.cc stats.cc text_file.cc ticking.cc
  token.cc totals.cc)
worldkeep_configure(worldkeep)
target_link_libraries(worldkeep PRIVATE
  worldkeep::client worldkeep::hytale worldkeep::service absl::strings CLI11::CLI11)
set_source_files_properties(command_line.cc PROPERTIES
  COMPILE_DEFINITIONS WORLDKEEP_VERSION="${PROJECT_VERSION}")
