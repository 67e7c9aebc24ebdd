worldkeep_library(compare
  SOURCES entity_moves.cc items.cc object_diff.cc past_reader.cc scope_walk.cc
  PUBLIC worldkeep::records)
