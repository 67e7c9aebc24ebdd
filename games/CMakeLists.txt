worldkeep_library(games
  SOURCES column_rules.cc
  PUBLIC worldkeep::records
  PRIVATE worldkeep::hytale_column worldkeep::luanti_column)
