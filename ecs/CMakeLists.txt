worldkeep_library(ecs
  SOURCES holder.cc registry.cc
  PUBLIC worldkeep::codecs)
