add_executable(worldkeep
  games.cc main.cc session.cc suggest.cc text_file.cc
  commands/choose.cc commands/completion.cc commands/demo/demo.cc commands/demo/village.cc
  commands/backup/backup.cc commands/backup/restore.cc commands/backup/schedule.cc
  commands/edit/commit.cc commands/edit/edit.cc commands/edit/players.cc
  commands/edit/prefab_file.cc commands/edit/prefab_paste.cc commands/edit/prefab_save.cc
  commands/edit/resources.cc commands/edit/set_block.cc commands/edit/subject.cc
  commands/edit/validate.cc
  commands/history/blame.cc commands/history/diff.cc commands/history/history.cc
  commands/history/log.cc commands/history/snapshot.cc commands/history/worlds.cc
  commands/inspect/block.cc commands/inspect/column.cc
  commands/inspect/components.cc commands/inspect/entities.cc commands/inspect/fetch.cc
  commands/inspect/find.cc commands/inspect/scan.cc commands/inspect/stats.cc
  commands/inspect/ticking.cc commands/inspect/totals.cc
  commands/jobs/copy.cc commands/jobs/job_output.cc commands/jobs/jobs.cc commands/jobs/migrate.cc
  commands/jobs/prune.cc commands/jobs/rollback.cc
  commands/map/map.cc
  commands/repair/damage.cc commands/repair/repair.cc commands/repair/salvage.cc
  commands/repair/verify.cc
  commands/saves/export.cc commands/saves/import.cc commands/saves/write_back.cc
  commands/service/bridge.cc commands/service/claims.cc commands/service/listen.cc
  commands/service/console.cc commands/service/serve.cc commands/service/serve_cluster.cc
  commands/service/service_log.cc commands/service/token.cc commands/service/transfer.cc
  output/confirm.cc output/forms.cc output/output.cc output/progress_bar.cc output/table.cc
  parser/command.cc parser/command_line.cc parser/config_file.cc parser/manual.cc
  parser/syntax.cc)
worldkeep_configure(worldkeep)
target_link_libraries(worldkeep PRIVATE
  worldkeep::backup worldkeep::console worldkeep::hytale worldkeep::luanti_bridge
  worldkeep::service absl::strings absl::time CLI11::CLI11
  PkgConfig::inih PkgConfig::libsystemd)
target_compile_definitions(worldkeep PRIVATE WORLDKEEP_VERSION="${PROJECT_VERSION}")
