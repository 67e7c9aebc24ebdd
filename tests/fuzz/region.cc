// The container of a region file.

#include "hytale/region_file.h"
#include "tests/fuzz/target.h"
#include "util/byte_io.h"

namespace worldkeep::fuzz {
namespace {

using hytale::RegionReader;
using hytale::RegionWriter;

constexpr size_t kHeaderBytes = 32;
constexpr size_t kSlots = 8;  // an input leaves out the rest of the table, which is then empty

absl::StatusOr<RegionReader> Open(const std::string& file) {
  return RegionReader::Open([&file](uint64_t offset, size_t size) {
    return file.substr(std::min<size_t>(offset, file.size()), size);
  });
}

std::string Seed(uint32_t version) {
  constexpr uint32_t kSegmentBytes = 32;
  std::string file = RegionWriter::EmptyFile().substr(0, 20);
  for (const uint32_t number : {version, uint32_t{kMapCells}, kSegmentBytes}) PutBig(file, number);
  std::string segments;
  for (size_t slot = 0; slot < kSlots; ++slot) {
    PutBig<uint32_t>(file, slot % 2 == 0 ? segments.size() / kSegmentBytes + 1 : 0);
    const std::string blob =
        RegionWriter::MakeBlob("The content of the slot whose number is " + std::to_string(slot));
    const size_t step = kSegmentBytes - (version == 0 ? sizeof(int32_t) : 0);
    for (size_t at = 0; slot % 2 == 0 && at < blob.size(); at += step) {
      if (version == 0)
        PutBig<int32_t>(segments,
                        at + step < blob.size() ? segments.size() / kSegmentBytes + 2 : INT32_MIN);
      segments += blob.substr(at, step);
      segments.resize((segments.size() + kSegmentBytes - 1) / kSegmentBytes * kSegmentBytes);
    }
  }
  return file + segments;
}

}  // namespace

std::vector<std::string> Seeds() { return {Seed(0), Seed(1)}; }

bool Try(std::string_view input) {
  std::string file(input);
  if (file.size() >= kHeaderBytes + 4 * kSlots) {
    const bool has_two_tables = file[23] == 0;
    file.insert(kHeaderBytes + 4 * kSlots,
                4 * (kMapCells - kSlots + (has_two_tables ? kMapCells : 0)), '\0');
  }
  const absl::StatusOr<RegionReader> reader = Open(file);
  if (!reader.ok()) return false;
  const absl::StatusOr<std::string> patched =
      reader->WithBlobs({{0, RegionWriter::MakeBlob("new")}});
  bool whole = patched.ok();
  for (size_t slot = 0; slot < kSlots; ++slot) {
    const auto column = reader->Read(slot);
    whole = whole && column.ok();
    if (!patched.ok() || (slot > 0 && !column.ok())) continue;
    Require(Open(*patched).value().Read(slot).value_or("refused") == (slot == 0 ? "new" : *column),
            "a patch changes its own slot alone");
  }
  return whole;
}

}  // namespace worldkeep::fuzz
