# Finds what our libraries link. The build and the installed package both use it. Each macro adds
# the Debian names of what it does not find to worldkeep_missing.

macro(worldkeep_find_package name debian)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND worldkeep_missing ${debian})
  endif()
endmacro()

# Defines PkgConfig::NAME.
macro(worldkeep_find_module name module debian)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
  endif()
  if(NOT ${name}_FOUND)
    list(APPEND worldkeep_missing ${debian})
  endif()
endmacro()

# The pkg-config names in each major version of MongoDB's C driver. The two are not compatible, so
# libbson, libmongoc and a game that links our libraries must all have the same one.
set(worldkeep_bson_1 libbson-1.0)
set(worldkeep_bson_2 bson2)
set(worldkeep_mongoc_1 libmongoc-1.0>=1.21)
set(worldkeep_mongoc_2 mongoc2)

macro(worldkeep_find_for_client driver)
  worldkeep_find_package(PkgConfig pkg-config)
  worldkeep_find_package(Threads libc6-dev)
  worldkeep_find_package(absl libabsl-dev CONFIG)
  worldkeep_find_package(fmt libfmt-dev CONFIG)
  # Debian 12 has only CMake's module for protobuf.
  find_package(Protobuf CONFIG QUIET)
  if(NOT Protobuf_FOUND)
    worldkeep_find_package(Protobuf libprotobuf-dev MODULE)
  endif()
  worldkeep_find_package(gRPC "libgrpc++-dev protobuf-compiler-grpc" CONFIG)
  # Cap'n Proto's own CMake package would make a game enable C.
  worldkeep_find_module(capnp capnp libcapnp-dev)
  worldkeep_find_module(libbson ${worldkeep_bson_${driver}} libbson-dev)
  worldkeep_find_module(libhwy libhwy libhwy-dev)
  worldkeep_find_module(libxxhash libxxhash libxxhash-dev)
  worldkeep_find_module(libzstd libzstd libzstd-dev)
endmacro()

macro(worldkeep_find_for_storage driver mongodb)
  worldkeep_find_package(OpenSSL libssl-dev)
  worldkeep_find_package(RocksDB librocksdb-dev CONFIG)
  if(${mongodb})
    worldkeep_find_module(libmongoc ${worldkeep_mongoc_${driver}} libmongoc-dev)
  endif()
endmacro()

# Empty if nothing is missing.
function(worldkeep_describe_missing variable)
  list(JOIN worldkeep_missing " " names)
  if(names)
    set(names "worldkeep needs libraries that are missing. On Debian: apt install ${names}")
  endif()
  set(${variable} "${names}" PARENT_SCOPE)
endfunction()
