# No installed header includes fmt.
worldkeep_library(util
  SOURCES compression.cc fault_point.cc files.cc priority.cc status.cc text.cc thread_pool.cc
          working_memory.cc
  PUBLIC absl::status absl::statusor Threads::Threads $<BUILD_INTERFACE:fmt::fmt>
  PRIVATE absl::cord absl::strings fmt::fmt PkgConfig::libbson PkgConfig::libzstd)
