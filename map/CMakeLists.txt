worldkeep_library(map
  SOURCES canvas.cc chart.cc terrain.cc
  PUBLIC worldkeep::records
  PRIVATE absl::strings PkgConfig::spng)
