find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(CapnProto CONFIG REQUIRED)
find_program(WORLDKEEP_CAPNP capnp REQUIRED)  # Debian's package gives a wrong path for it
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(RocksDB CONFIG REQUIRED)

# Debian 12 has only CMake's module for protobuf.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()
find_package(gRPC CONFIG REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(libbson REQUIRED IMPORTED_TARGET libbson-1.0)
pkg_check_modules(libhwy REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-pull)
pkg_check_modules(libxxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(libzstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)

pkg_check_modules(libmongoc IMPORTED_TARGET libmongoc-1.0>=1.21)
option(WORLDKEEP_MONGODB "Build the MongoDB engine, which needs libmongoc" ${libmongoc_FOUND})
