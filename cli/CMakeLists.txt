add_executable(worldkeep
  declare/backup.cc declare/history.cc declare/reading.cc declare/saves.cc declare/service.cc
  backup.cc backup_schedule.cc block.cc choose.cc claims.cc command.cc command_line.cc
  config_file.cc demo.cc diff.cc export.cc fetch.cc history.cc import.cc job_output.cc jobs.cc
  listed.cc log.cc main.cc output.cc progress_bar.cc serve.cc session.cc set_block.cc stats.cc
  text_file.cc ticking.cc token.cc totals.cc worlds.cc)
worldkeep_configure(worldkeep)
target_link_libraries(worldkeep PRIVATE
  worldkeep::client worldkeep::hytale worldkeep::service absl::strings CLI11::CLI11)
set_source_files_properties(command_line.cc PROPERTIES
  COMPILE_DEFINITIONS WORLDKEEP_VERSION="${PROJECT_VERSION}")
