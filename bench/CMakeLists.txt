add_executable(worldkeep-bench main.cc memory.cc)
worldkeep_configure(worldkeep-bench)
target_link_libraries(worldkeep-bench PRIVATE worldkeep::hytale worldkeep::tools CLI11::CLI11)
