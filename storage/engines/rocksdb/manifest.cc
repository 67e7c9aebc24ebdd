#include "storage/engines/rocksdb/manifest.h"

#include <fcntl.h>
#include <algorithm>

#include "util/files.h"
#include "worldkeep/codecs/status.h"
#include "storage/engines/rocksdb/framing.h"

namespace worldkeep {
namespace {

constexpr size_t kMostCuts = 32;  // more records than one change has

}  // namespace

absl::StatusOr<ManifestEnd> ManifestEnd::Find(const std::filesystem::path& folder) {
  using framing::kBlockBytes, framing::kHeaderBytes;
  WK_ASSIGN_OR_RETURN(const File current, File::Open(folder / "CURRENT", O_RDONLY));
  WK_ASSIGN_OR_RETURN(const std::string name, current.Read(0, 64));
  ManifestEnd end{folder / std::filesystem::path(name.substr(0, name.find('\n'))).filename(), {}};
  WK_ASSIGN_OR_RETURN(const File file, File::Open(end.path, O_RDONLY));
  WK_ASSIGN_OR_RETURN(const std::string bytes, file.Read(0, SIZE_MAX));
  for (size_t at = 0; at + kHeaderBytes <= bytes.size();) {
    end.cuts.push_back(at);
    const auto type = static_cast<uint8_t>(bytes[at + framing::kTypeAt]);
    if (type == 0 || type > framing::kLastType) break;
    at += framing::RecordBytes(&bytes[at]);
    if (const size_t left = kBlockBytes - at % kBlockBytes; left < kHeaderBytes) at += left;
  }
  std::ranges::reverse(end.cuts);
  end.cuts.resize(std::min(end.cuts.size(), kMostCuts));
  return end;
}

}  // namespace worldkeep
