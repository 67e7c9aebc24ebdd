file(GLOB page CONFIGURE_DEPENDS page/*.html page/*.css page/*.js page/*.svg)
list(APPEND page ${WORLDKEEP_LEAFLET}/leaflet.min.js ${WORLDKEEP_LEAFLET}/leaflet.css)
add_custom_command(OUTPUT page_files.cc
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page}" -DOUT=page_files.cc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${page} embed.cmake
  VERBATIM)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_files.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

worldkeep_library(console
  SOURCES console.cc ${CMAKE_CURRENT_BINARY_DIR}/page_files.cc
          web/gate.cc web/http_server.cc
          tiles/column_index.cc tiles/painter.cc
          api/cells.cc api/health.cc api/json.cc api/players.cc api/rollbacks.cc api/search.cc
          api/timeline.cc api/visit.cc api/visitors.cc api/worlds.cc
  PUBLIC worldkeep::client worldkeep::map
  PRIVATE worldkeep::games worldkeep::wire absl::strings OpenSSL::Crypto PkgConfig::libxxhash PkgConfig::microhttpd)
