worldkeep_test(faults
  SOURCES damage_test.cc engine_test.cc file_scripts.cc scripts_test.cc trial.cc
          universe_script.cc
  LINK disk_watch worldkeep::backup worldkeep::disk worldkeep::hytale worldkeep::storage)
set_target_properties(faults_test PROPERTIES ENABLE_EXPORTS ON)
