add_executable(worldkeep-bench admin.cc backup.cc ecs.cc ecs_entt.cc ecs_store.cc live.cc load.cc
  main.cc memory.cc peers.cc players.cc regions.cc save.cc scale.cc size.cc terrain.cc
  transport.cc world.cc cluster.cc game.cc border.cc neighbours.cc luanti.cc luanti_server.cc
  console.cc web_client.cc)
add_dependencies(worldkeep-bench worldkeep-pest)
worldkeep_configure(worldkeep-bench)
target_link_libraries(worldkeep-bench
  PRIVATE worldkeep::client worldkeep::hytale worldkeep::storage worldkeep::tools CLI11::CLI11
          worldkeep::backup worldkeep::wire PkgConfig::libzstd RocksDB::rocksdb-shared)

# Optional. `./dev bench ecs` puts it in build/entt, where it can.
find_path(WORLDKEEP_ENTT entt/entity/registry.hpp HINTS ${PROJECT_SOURCE_DIR}/build/entt/include)
if(WORLDKEEP_ENTT)
  set_source_files_properties(ecs_entt.cc PROPERTIES
    COMPILE_DEFINITIONS WORLDKEEP_ENTT COMPILE_OPTIONS "-idirafter;${WORLDKEEP_ENTT}")
endif()
