add_executable(worldkeep
  declare/backup.cc declare/editing.cc declare/history.cc declare/reading.cc declare/repair.cc
  declare/saves.cc declare/search.cc declare/service.cc
  edit/commit.cc edit/edit.cc edit/prefab_file.cc edit/prefab_paste.cc
  edit/prefab_save.cc edit/repair.cc edit/salvage.cc edit/subject.cc edit/validate.cc
  inspect/cells.cc inspect/column.cc inspect/components.cc inspect/damage.cc inspect/entities.cc
  inspect/find.cc inspect/players.cc inspect/rank.cc inspect/resources.cc inspect/sweep.cc
  inspect/verify.cc
  map/canvas.cc map/chart.cc map/map.cc map/materials.cc map/terrain.cc
  backup.cc backup_restore.cc backup_schedule.cc blame.cc copy.cc write_back.cc
  block.cc choose.cc claims.cc command.cc command_line.cc
  completion.cc config_file.cc confirm.cc demo.cc diff.cc export.cc fetch.cc forms.cc history.cc
  import.cc job_output.cc jobs.cc listed.cc log.cc main.cc manual.cc output.cc progress_bar.cc
  serve.cc serve_cluster.cc service_log.cc session.cc set_block.cc snapshot.cc stats.cc suggest.cc syntax.cc
  text_file.cc ticking.cc token.cc totals.cc transfer.cc worlds.cc)
worldkeep_configure(worldkeep)
target_link_libraries(worldkeep PRIVATE
  worldkeep::backup worldkeep::client worldkeep::hytale worldkeep::service absl::strings absl::time CLI11::CLI11
  PkgConfig::libsystemd PkgConfig::spng)
target_compile_definitions(worldkeep PRIVATE WORLDKEEP_VERSION="${PROJECT_VERSION}")
