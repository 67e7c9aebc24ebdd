include(${CMAKE_CURRENT_LIST_DIR}/LinkedLibraries.cmake)

# The version of MongoDB's C driver: the one that has libmongoc, or else the one that has libbson.
set(WORLDKEEP_DRIVER 1)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_search_module(worldkeep_driver QUIET
    ${worldkeep_mongoc_1} ${worldkeep_mongoc_2} ${worldkeep_bson_1} ${worldkeep_bson_2})
  if(worldkeep_driver_FOUND AND worldkeep_driver_VERSION VERSION_GREATER_EQUAL 2)
    set(WORLDKEEP_DRIVER 2)
  endif()
endif()

set(worldkeep_missing "")
worldkeep_find_for_client(${WORLDKEEP_DRIVER})
worldkeep_find_package(nlohmann_json nlohmann-json3-dev CONFIG)

if(WORLDKEEP_STORAGE)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(libmongoc QUIET ${worldkeep_mongoc_${WORLDKEEP_DRIVER}})
  endif()
  option(WORLDKEEP_MONGODB "Build the MongoDB engine, which needs libmongoc" ${libmongoc_FOUND})
  worldkeep_find_for_storage(${WORLDKEEP_DRIVER} ${WORLDKEEP_MONGODB})
endif()

if(PROJECT_IS_TOP_LEVEL)
  worldkeep_find_package(CLI11 libcli11-dev CONFIG)
  worldkeep_find_module(inih inih libinih-dev)
  worldkeep_find_module(libsystemd libsystemd libsystemd-dev)
  worldkeep_find_module(libarchive libarchive libarchive-dev)
  worldkeep_find_module(prometheus prometheus-cpp-pull prometheus-cpp-dev)
  worldkeep_find_module(spng spng libspng-dev)
endif()

worldkeep_describe_missing(problem)
if(problem)
  message(FATAL_ERROR "${problem}")
endif()
