worldkeep_library(compare
  SOURCES block_search.cc cell_diff.cc entity_moves.cc items.cc object_diff.cc past_reader.cc
          scope_walk.cc
  PUBLIC worldkeep::records)
