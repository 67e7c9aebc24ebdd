worldkeep_library(game_traits
  SOURCES traits.cc
  PUBLIC worldkeep::chunks)
