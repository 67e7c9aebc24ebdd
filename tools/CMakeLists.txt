worldkeep_library(tools
  SOURCES child.cc
  PUBLIC worldkeep::codecs)
