worldkeep_library(jobs
  SOURCES box_copy.cc cell_steps.cc copy_task.cc document_steps.cc job_claims.cc job_run.cc
          migration.cc plan.cc prune_task.cc restore_task.cc upgrade_job.cc
  PUBLIC worldkeep::compare
  PRIVATE absl::strings)
