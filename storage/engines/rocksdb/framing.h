// RocksDB's logs and manifests are in blocks, of records that begin with a checksum (4), a
// length (2) and a type (1).
#pragma once

#include <cstddef>
#include <cstdint>

#include "util/byte_io.h"

namespace worldkeep::framing {

inline constexpr size_t kBlockBytes = 32'768;
inline constexpr size_t kHeaderBytes = 7;
inline constexpr size_t kTypeAt = kHeaderBytes - 1;
inline constexpr uint8_t kLastType = 4;  // with our options, it writes those from 1 to this

// With its header.
inline size_t RecordBytes(const char* header) {
  return kHeaderBytes + LoadLittle<uint16_t>(header + sizeof(uint32_t));
}

}  // namespace worldkeep::framing
