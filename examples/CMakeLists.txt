# A copy of this folder also builds alone, against an installed worldkeep.
if(NOT TARGET worldkeep::client)
  cmake_minimum_required(VERSION 3.25)
  project(worldkeep-examples CXX)
  find_package(worldkeep REQUIRED COMPONENTS client storage)
endif()

function(add_example name source library)
  add_executable(example-${name} ${source})
  target_link_libraries(example-${name} PRIVATE worldkeep::${library})
  if(COMMAND worldkeep_configure)
    worldkeep_configure(example-${name})
  endif()
endfunction()

add_example(game-server game_server.cc client)
add_example(ice ice.cc storage)
add_example(particles particles.cc storage)
add_example(poison poison.cc storage)
