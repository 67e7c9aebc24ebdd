#include "tests/support/random.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <iostream>

namespace worldkeep {

Random::Random() {
  const char* chosen = std::getenv("WORLDKEEP_TEST_SEED");
  const uint64_t seed = chosen == nullptr ? 1 : std::stoull(chosen);
  std::cout << "WORLDKEEP_TEST_SEED=" << seed << '\n';
  engine_.seed(seed);
}

std::string Random::Noise(size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(Bits());
  return bytes;
}

std::string Random::Text() {
  constexpr std::array kPieces = {"a",  "Key", "0",    "é",    "世界", "🙂",       "\"",
                                  "\\", "\n",  "\x1b", "null", "NaN",  "\xc2\x9b", "$binary"};
  std::string text;
  for (int n = Between(0, 3); n > 0; --n) text += kPieces[Bits() % kPieces.size()];
  return text;
}

Value Random::AnyValue(int depth) {
  switch (Between(0, depth > 0 ? 14 : 10)) {
    case 0:
      return {};
    case 1:
      return OneIn(2);
    case 2:
      return static_cast<int32_t>(Bits());
    case 3:
      return static_cast<int64_t>(Bits()) >> Between(0, 63);
    case 4: {
      const auto number = std::bit_cast<double>(Bits());
      return std::isnan(number) ? std::nan("") : number;
    }
    case 5:
      return std::array{0.0, -0.0, 100.0, 1e7, 1e-4, -HUGE_VAL, std::nan("")}[Between(0, 6)];
    case 6:
      return Text() + std::string(Between(0, 1), '\0');
    case 7:
      return Bytes(Noise(Between(0, 100)));
    case 8:
      return Uuid{Bits(), Bits()};
    case 9:
      return Foreign{0x09, Bytes(Noise(8))};
    case 10:
      return Document{{OneIn(2) ? "$numberLong" : "$document", OneIn(2) ? Value("5") : Document()}};
    case 11:
    case 12: {
      Array array(Between(0, 4));
      for (Value& element : array) element = AnyValue(depth - 1);
      return array;
    }
    default:
      return AnyDocument(depth - 1);
  }
}

Document Random::AnyDocument(int depth) {
  Document document;
  for (int n = Between(0, 5); n > 0; --n) {
    std::string key = Text();
    document.Append(std::move(key), AnyValue(depth));
  }
  return document;
}

Holder<ChunkStore> Random::Section() {
  const Schema& schema = Schema::Default();
  Holder<ChunkStore> section = schema.NewSection();
  if (OneIn(2)) return section;
  if (OneIn(2))
    section.Put(schema.types().block_physics)->support.Set(Between(0, 99), Between(0, 15));
  auto& blocks = *section.Get<BlockSection>();
  auto& fluids = *section.Get<FluidSection>();
  if (OneIn(2)) blocks.blocks.Fill("Rock");
  const int kinds = std::array{0, 1, 14, 17, 250, 600}[Between(0, 5)];
  for (int n = 0; n < kinds * 4; ++n) {
    const int cell = Between(0, kSectionCells - 1);
    blocks.blocks.Set(cell, "Block_" + std::to_string(Between(1, kinds)));
    if (OneIn(3)) blocks.rotation.Set(cell, Between(0, 63));
    if (OneIn(3)) blocks.filler.Set(cell, Between(0, 32767));
    if (OneIn(3)) blocks.ticking.Set(cell, true);
    if (OneIn(3)) fluids.fluids.Set(cell, OneIn(2) ? "Water" : "Lava");
    if (OneIn(3)) fluids.levels.Set(cell, Between(1, 8));
  }
  if (OneIn(3)) {
    std::array<uint16_t, kSectionCells> light{};
    for (int n = Between(0, 40); n > 0; --n) light[Between(0, kSectionCells - 1)] = Bits();
    (OneIn(2) ? blocks.local_light : blocks.global_light).SetValues(light);
  }
  return section;
}

Holder<ChunkStore> Random::Column(bool any_height) {
  const Schema& schema = Schema::Default();
  const auto holder = [this] { return Document{{"Components", AnyDocument(2)}}; };
  Document document = schema.NewColumn().Encode();
  document.Get<Document>("Components")->Append("FromAMod", AnyDocument());
  auto column = Holder<ChunkStore>::Decode(schema.chunks(), document).value();

  auto& sections = column.Get<ChunkColumn>()->sections;
  for (auto& [y, section] : sections) section = Section();
  if (any_height) {
    sections.erase(Between(0, 9));
    for (const int y : {kMinSectionY, -1, Between(10, kMaxSectionY)}) sections[y] = Section();
  }
  const int spread = OneIn(2) ? 3 : 30000;
  for (int cell = 0; cell < kMapCells; ++cell) {
    column.Get<BlockChunk>()->heights[cell] = Between(-1, spread);
    column.Get<BlockChunk>()->tints[cell] = spread > 3 ? Bits() : 0xff000000 + cell / 100;
    if (OneIn(8))
      column.Get<EnvironmentChunk>()->Set(cell, Between(-5, 99), Between(99, 400), Text());
  }
  for (int n = Between(0, 12); n > 0; --n) {
    column.Get<BlockComponentChunk>()->block_entities.push_back(
        {IndexBlockInColumn(n, Between(any_height ? -99 : 0, 319), n),
         Holder<ChunkStore>::Decode(schema.chunks(), holder()).value()});
    column.Get<EntityChunk>()->entities.push_back(
        Holder<EntityStore>::Decode(schema.entities(), holder()).value());
  }
  return column;
}

std::string Random::Damage(std::string bytes) {
  if (bytes.empty()) return Noise(1);
  const size_t at = Bits() % bytes.size();
  if (OneIn(5)) return bytes.substr(0, at);
  bytes[at] = static_cast<char>(bytes[at] ^ Between(1, 255));
  return bytes;
}

std::optional<std::string> NewDatabase() {
  const char* router = std::getenv("WORLDKEEP_TEST_MONGODB");
  if (router == nullptr) return std::nullopt;
  return router + ("/" + Uuid::Random().ToString());
}

}  // namespace worldkeep
