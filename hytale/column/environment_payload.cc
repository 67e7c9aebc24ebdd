#include "hytale/column/environment_payload.h"

#include <bit>

#include "absl/container/flat_hash_map.h"
#include "hytale/column/payload_io.h"
#include "util/text.h"
#include "worldkeep/chunks/coordinates.h"

namespace worldkeep::hytale {
namespace {

using EnvironmentRecord = SectionEnvironment::Record;

// The number of tops, the tops, and for each run its name's place in the table.
void ReadRecord(ByteReader& reader, size_t names, bool has_tops, EnvironmentRecord& record) {
  record.resize(has_tops ? reader.Big<uint8_t>() + 1 : 1);
  record.back().top = kSectionSize - 1;
  for (size_t i = 0; i + 1 < record.size(); ++i) record[i].top = reader.Big<uint8_t>();
  for (size_t i = 0; i < record.size(); ++i) {
    const uint64_t name = reader.Varint();
    if (name >= names || (i > 0 && record[i].top <= record[i - 1].top)) return reader.Fail();
    record[i].name = name;
  }
}

std::string WriteRecord(const EnvironmentRecord& record) {
  std::string out(1, static_cast<char>(record.size() - 1));
  for (size_t i = 0; i + 1 < record.size(); ++i) PutBig(out, record[i].top);
  for (const SectionEnvironment::Run& run : record) PutVarint(out, run.name);
  return out;
}

void ReadEachCell(ByteReader& reader, SectionEnvironment& environment) {
  absl::flat_hash_map<std::string_view, uint16_t, std::hash<std::string_view>> numbers;
  EnvironmentRecord record;
  for (uint16_t& cell : environment.cells) {
    const std::string_view start = reader.rest();
    ReadRecord(reader, environment.names.size(), true, record);
    const auto [number, added] =
        numbers.emplace(start.substr(0, start.size() - reader.rest().size()), numbers.size());
    if (added) environment.records.push_back(record);
    cell = number->second;
  }
}

// The records, then the number of each cell's in as few bits as will do, the high one first.
void ReadDistinct(ByteReader& reader, SectionEnvironment& environment) {
  const uint64_t count = reader.Varint();
  if (count == 0 || count > kMapCells) return reader.Fail();
  environment.records.resize(count);
  for (EnvironmentRecord& record : environment.records)
    ReadRecord(reader, environment.names.size(), true, record);
  const int width = std::bit_width(count - 1);
  uint32_t pending = 0;
  int bits = 0;
  for (uint16_t& cell : environment.cells) {
    for (; bits < width; bits += 8) pending = pending << 8 | reader.Big<uint8_t>();
    bits -= width;
    cell = pending >> bits & ((1U << width) - 1);
    if (cell >= count) return reader.Fail();
  }
}

}  // namespace

absl::Status ReadPayload(std::string_view data, SectionEnvironment& environment) {
  ByteReader reader(data);
  for (uint64_t left = reader.Varint(); left > 0 && reader.ok(); --left) {
    if (environment.names.size() == kSectionCells ||
        !IsUtf8(environment.names.emplace_back(ReadText(reader))))
      reader.Fail();
  }
  environment.mode = reader.Big<uint8_t>();
  environment.cells.assign(kMapCells, 0);
  switch (environment.mode) {
    case SectionEnvironment::kUniform:
      ReadRecord(reader, environment.names.size(), false, environment.records.emplace_back());
      break;
    case SectionEnvironment::kEachCell:
      ReadEachCell(reader, environment);
      break;
    case SectionEnvironment::kDistinct:
      ReadDistinct(reader, environment);
      break;
    default:
      reader.Fail();
  }
  return reader.done() ? absl::OkStatus() : Invalid("the environments are not of a known form");
}

std::string WritePayload(const SectionEnvironment& environment) {
  std::string out;
  PutVarint(out, environment.names.size());
  for (const std::string& name : environment.names) WriteText(out, name);
  PutBig(out, environment.mode);
  if (environment.mode == SectionEnvironment::kUniform) {
    PutVarint(out, environment.records.front().front().name);
    return out;
  }
  std::vector<std::string> records;
  records.reserve(environment.records.size());
  for (const EnvironmentRecord& record : environment.records)
    records.push_back(WriteRecord(record));
  if (environment.mode == SectionEnvironment::kEachCell) {
    for (const uint16_t cell : environment.cells) out += records[cell];
    return out;
  }
  PutVarint(out, records.size());
  for (const std::string& record : records) out += record;
  const int width = std::bit_width(records.size() - 1);
  uint32_t pending = 0;
  int bits = 0;
  for (const uint16_t cell : environment.cells) {
    pending = pending << width | cell;
    for (bits += width; bits >= 8; bits -= 8) PutBig<uint8_t>(out, pending >> (bits - 8));
  }
  return out;
}

}  // namespace worldkeep::hytale
