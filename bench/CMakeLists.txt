add_executable(worldkeep-bench backup.cc ecs.cc ecs_entt.cc ecs_store.cc live.cc main.cc
  memory.cc players.cc terrain.cc world.cc)
worldkeep_configure(worldkeep-bench)
target_link_libraries(worldkeep-bench
  PRIVATE worldkeep::client worldkeep::hytale worldkeep::storage worldkeep::tools CLI11::CLI11)

# Optional. `./dev bench ecs` puts it in build/entt, where it can.
find_path(WORLDKEEP_ENTT entt/entity/registry.hpp HINTS ${PROJECT_SOURCE_DIR}/build/entt/include)
if(WORLDKEEP_ENTT)
  set_source_files_properties(ecs_entt.cc PROPERTIES
    COMPILE_DEFINITIONS WORLDKEEP_ENTT COMPILE_OPTIONS "-idirafter;${WORLDKEEP_ENTT}")
endif()
