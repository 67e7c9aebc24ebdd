// The records of a column, in either packing, and each scheme alone.

#include "records/packing.h"
#include "records/stored_object.h"
#include "tests/fuzz/samples.h"
#include "tests/fuzz/target.h"
#include "util/byte_io.h"

namespace worldkeep::fuzz {
namespace {

// Makes a seed of each byte string that it unpacks.
class Harvester final : public VoxelPacker {
 public:
  explicit Harvester(std::vector<std::string>& seeds) : seeds_(seeds) {}

  absl::StatusOr<std::string> Unpack(uint16_t packing, std::string_view data,
                                     size_t size) const override {
    std::string seed(1, static_cast<char>(packing));
    PutVarint(seed, size);
    seeds_.push_back(Choosing(0, seed.append(data)));
    return VoxelPacker::Unpack(packing, data, size);
  }

 private:
  std::vector<std::string>& seeds_;
};

bool TryScheme(ByteReader reader) {
  const auto packing = reader.Little<uint8_t>();
  const size_t size = reader.Varint() % (kMaxUnpackedBytes + 1);
  const absl::StatusOr<std::string> content = VoxelPacker().Unpack(packing, reader.rest(), size);
  if (!content.ok()) return false;
  Require(content->size() == size, "it unpacks to the stated size");
  for (const char* key : {"Cells", "Tints", "Runs"}) {
    const BlobPacker::Packed packed = VoxelPacker().Pack(key, *content);
    Require(
        packed.packing == 0 || VoxelPacker().Unpack(packed.packing, packed.data, size) == content,
        "packing loses nothing");
  }
  return true;
}

bool TryPayload(std::string_view payload) {
  const absl::StatusOr<Document> document = FromCapnp(payload, VoxelPacker());
  if (!document.ok()) return false;
  Require(FromCapnp(ToCapnp(*document, VoxelPacker()).value(), VoxelPacker()) == document,
          "a payload comes back");
  Require(RepackDense(payload).ok(), "the dense packing loses nothing");
  return true;
}

bool TryColumn(ByteReader reader) {
  StoredObject object{Address::Column("w", {})};
  while (!reader.rest().empty()) {
    const RecordId id{RecordKind{reader.Little<uint8_t>()}, reader.Little<int8_t>(),
                      reader.Little<uint8_t>()};
    object.records.push_back({id, std::string(reader.Take(reader.Varint()))});
  }
  const absl::StatusOr<Holder<ChunkStore>> column = object.ToColumn(Schema::Default());
  if (!column.ok()) return false;
  const auto records = PackObject(ObjectKind::kColumn, column->Encode());
  Require(!records.ok() || UnpackObject(ObjectKind::kColumn, *records).ok(),
          "what is saved can be loaded");
  return true;
}

}  // namespace

std::vector<std::string> Seeds() {
  std::vector<std::string> seeds = {Choosing(1, ToCapnp(MixedDocument()).value())};
  for (const bool dense : {false, true}) {
    std::string column;
    const std::vector<Record> records =
        PackObject(ObjectKind::kColumn, SmallColumn(dense ? 1 : 0).Encode()).value();
    for (const auto& [id, quick] : records) {
      const std::string payload = dense ? RepackDense(quick)->value_or(quick) : quick;
      FromCapnp(payload, Harvester(seeds)).IgnoreError();
      seeds.push_back(Choosing(1, payload));
      column +=
          {static_cast<char>(id.kind), static_cast<char>(id.section), static_cast<char>(id.part)};
      PutVarint(column, payload.size());
      column += payload;
    }
    seeds.push_back(Choosing(2, column));
  }
  return seeds;
}

bool Try(std::string_view input) {
  const size_t parser = TakeChoice(input, 3);
  return parser == 0   ? TryScheme(ByteReader(input))
         : parser == 1 ? TryPayload(input)
                       : TryColumn(ByteReader(input));
}

}  // namespace worldkeep::fuzz
