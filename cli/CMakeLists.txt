add_executable(worldkeep
  declare/backup.cc declare/editing.cc declare/history.cc declare/reading.cc declare/repair.cc
  declare/saves.cc declare/search.cc declare/service.cc
  commands/edit/commit.cc commands/edit/edit.cc commands/edit/prefab_file.cc commands/edit/prefab_paste.cc
  commands/edit/prefab_save.cc commands/repair/repair.cc commands/repair/salvage.cc commands/edit/subject.cc commands/edit/validate.cc
  commands/inspect/cells.cc commands/inspect/column.cc commands/inspect/components.cc commands/repair/damage.cc commands/inspect/entities.cc
  commands/inspect/find.cc commands/edit/players.cc commands/inspect/rank.cc commands/edit/resources.cc commands/inspect/scan.cc
  commands/repair/verify.cc
  commands/map/canvas.cc commands/map/chart.cc commands/map/map.cc commands/map/materials.cc commands/map/terrain.cc
  commands/backup/backup.cc commands/backup/restore.cc commands/backup/schedule.cc commands/history/blame.cc commands/jobs/copy.cc commands/saves/write_back.cc
  commands/inspect/block.cc commands/choose.cc commands/service/claims.cc parser/command.cc parser/command_line.cc
  parser/completion.cc parser/config_file.cc output/confirm.cc commands/demo.cc commands/history/diff.cc commands/saves/export.cc commands/inspect/fetch.cc output/forms.cc commands/history/history.cc
  commands/saves/import.cc commands/jobs/job_output.cc commands/jobs/jobs.cc output/table.cc commands/history/log.cc main.cc parser/manual.cc output/output.cc output/progress_bar.cc
  commands/service/serve.cc commands/service/serve_cluster.cc commands/service/service_log.cc session.cc commands/edit/set_block.cc commands/history/snapshot.cc commands/inspect/stats.cc suggest.cc parser/syntax.cc
  text_file.cc commands/inspect/ticking.cc commands/service/token.cc commands/inspect/totals.cc commands/service/transfer.cc commands/history/worlds.cc)
worldkeep_configure(worldkeep)
target_link_libraries(worldkeep PRIVATE
  worldkeep::backup worldkeep::client worldkeep::hytale worldkeep::service absl::strings absl::time CLI11::CLI11
  PkgConfig::libsystemd PkgConfig::spng)
target_compile_definitions(worldkeep PRIVATE WORLDKEEP_VERSION="${PROJECT_VERSION}")
