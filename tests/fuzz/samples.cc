#include "tests/fuzz/samples.h"

#include "chunks/sample_terrain.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::fuzz {

Holder<ChunkStore> SmallColumn(int32_t x) {
  Holder<ChunkStore> column = SampleColumn(Schema::Default(), {x, 0}, 1);
  std::erase_if(column.Get<ChunkColumn>()->sections,
                [](const auto& each) { return each.first != kSampleSeaLevel / kSectionSize; });
  return column;
}

Document MixedDocument() {
  return FromJson(
             R"({"Components": {"A": {"Version": 1, "Items": [{"Id": "é\n", "N": 2.5}, [], null, true]},
    "UUID": {"UUID": {"$binary": "AAAAAAAAAAAAAAAAAAAAAQ==", "$type": "04"}},
    "B": {"Long": {"$numberLong": "5"}, "Wide": 12345678901, "Odd": NaN, "Bytes": {"$binary": "AQID", "$type": "00"}}}})")
      .value();
}

}  // namespace worldkeep::fuzz
