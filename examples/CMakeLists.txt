foreach(name ice particles poison)
  add_executable(example-${name} ${name}.cc)
  worldkeep_configure(example-${name})
  target_link_libraries(example-${name} PRIVATE worldkeep::storage)
endforeach()

add_executable(example-game-server game_server.cc)
worldkeep_configure(example-game-server)
target_link_libraries(example-game-server PRIVATE worldkeep::client)
