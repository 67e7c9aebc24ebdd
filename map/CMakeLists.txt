worldkeep_library(map
  SOURCES canvas.cc chart.cc layers.cc sketch.cc terrain.cc
  PUBLIC worldkeep::compare
  PRIVATE absl::strings PkgConfig::spng)
