#include "worldkeep/storage/engines/rocksdb_manifest.h"

#include <fcntl.h>
#include <algorithm>

#include "worldkeep/chunks/internal/files.h"
#include "worldkeep/codecs/internal/byte_io.h"
#include "worldkeep/codecs/status.h"

namespace worldkeep {
namespace {

// It is in blocks, of records that have a checksum (4), a length (2) and a type (1, from 1 to 4).
constexpr size_t kBlockBytes = 32'768;
constexpr size_t kHeaderBytes = 7;
constexpr uint8_t kLastType = 4;
constexpr size_t kMostCuts = 32;  // more records than one change has

}  // namespace

absl::StatusOr<ManifestEnd> ManifestEnd::Find(const std::filesystem::path& folder) {
  WK_ASSIGN_OR_RETURN(const File current, File::Open(folder / "CURRENT", O_RDONLY));
  WK_ASSIGN_OR_RETURN(const std::string name, current.Read(0, 64));
  ManifestEnd end{folder / std::filesystem::path(name.substr(0, name.find('\n'))).filename(), {}};
  WK_ASSIGN_OR_RETURN(const File file, File::Open(end.path, O_RDONLY));
  WK_ASSIGN_OR_RETURN(const std::string bytes, file.Read(0, SIZE_MAX));
  for (size_t at = 0; at + kHeaderBytes <= bytes.size();) {
    end.cuts.push_back(at);
    const auto type = static_cast<uint8_t>(bytes[at + kHeaderBytes - 1]);
    if (type == 0 || type > kLastType) break;
    at += kHeaderBytes + LoadLittle<uint16_t>(&bytes[at + sizeof(uint32_t)]);
    if (const size_t left = kBlockBytes - at % kBlockBytes; left < kHeaderBytes) at += left;
  }
  std::ranges::reverse(end.cuts);
  end.cuts.resize(std::min(end.cuts.size(), kMostCuts));
  return end;
}

}  // namespace worldkeep
