// Luanti's map blocks, as they are stored and without their compression, and a section's note.
#include "luanti/block_column.h"
#include "luanti/files/compression.h"
#include "tests/fuzz/luanti_samples.h"
#include "tests/fuzz/target.h"
#include "util/byte_io.h"

namespace worldkeep::fuzz {
namespace {

using luanti::BlockColumn;
using luanti::Effort;
using luanti::MapPos;
using luanti::PlainBlock;
using luanti::Section;

constexpr SectionPos kSection{{-1, 2}, -3};
constexpr int kEighth = 5;
constexpr size_t kNodeBytes = 4 * luanti::kBlockNodes;
constexpr size_t kGivenNodes = 16;  // an input has so many, which then repeat

BlockColumn Reopened(const BlockColumn& column) {
  const absl::StatusOr<std::vector<Record>> records = column.Pack();
  Require(records.ok(), "a column can be packed");
  absl::StatusOr<BlockColumn> again = BlockColumn::Of(kSection.column, *records);
  Require(again.ok(), "what is packed can be opened");
  return *std::move(again);
}

void RequireBlocks(const BlockColumn& column, const luanti::Blocks& blocks) {
  for (const int32_t y : {kSection.y, kSection.y + 1}) {
    const absl::StatusOr<luanti::SectionBlocks> read = column.Read(y, Effort::kQuick);
    Require(read.ok(), "what is written can be read");
    for (int eighth = 0; eighth < luanti::kEighths; ++eighth) {
      const auto given = blocks.find(MapPos::In({kSection.column, y}, eighth));
      const std::optional<std::string>& got = (*read)[eighth];
      Require(got.has_value() == (given != blocks.end()), "no map block appears or vanishes");
      Require(!got || luanti::SameBlock(*got, *given->second), "each map block comes back");
    }
  }
}

// It replaces one block among others, in a column that has been stored.
bool TryStored(std::string_view input) {
  const MapPos at = MapPos::In(kSection, kEighth);
  static const luanti::Blocks kBefore = {
      {at, SampleBlock(29, at).Compressed(true)},
      {MapPos::In(kSection, 1), SampleBlock(28, at).Compressed(true)},
      {MapPos::In(kSection, 4), "unreadable"},
      {MapPos::In({kSection.column, kSection.y + 1}, 0), SampleBlock(29, at).Compressed(true)}};
  std::vector<std::string> faults;
  static const BlockColumn kColumn = [&faults] {
    BlockColumn column(kSection.column);
    Require(column.Write(kBefore, faults).ok(), "the neighbours are taken");
    return Reopened(column);
  }();
  faults.clear();
  luanti::Blocks blocks = {{at, std::string(input)}};
  BlockColumn column = kColumn;
  Require(column.Write(blocks, faults).ok(), "any bytes are taken");
  blocks.insert(kBefore.begin(), kBefore.end());
  RequireBlocks(Reopened(column), blocks);
  return faults.empty();
}

// The version; the sizes of what precedes the nodes and of the metadata; and then all the parts.
bool TryPlain(std::string_view input) {
  ByteReader in(input);
  PlainBlock block{static_cast<uint8_t>(25 + in.Big<uint8_t>() % 5)};
  const auto head_bytes = in.Big<uint8_t>();
  const auto metadata_bytes = in.Big<uint16_t>();
  block.head = in.Take(head_bytes);
  for (const size_t width : {2, 1, 1}) {
    const std::string_view given = in.Take(width * kGivenNodes);
    for (size_t i = 0; i < luanti::kBlockNodes / kGivenNodes; ++i) block.nodes += given;
  }
  block.metadata = in.Take(metadata_bytes);
  block.tail = in.rest();
  if (block.version == luanti::kFirstWithZstd)
    block = {block.version, "", block.head + block.nodes + block.metadata + block.tail};
  return TryStored(block.Compressed(true));
}

std::string PlainInput(const SampleParts& parts) {
  std::string input(1, static_cast<char>(parts.version - 25));
  PutBig<uint8_t>(input, parts.head.size());
  PutBig<uint16_t>(input, parts.metadata.size());
  return input + parts.head + parts.nodes.substr(0, 2 * kGivenNodes) +
         parts.nodes.substr(kNodeBytes / 2, kGivenNodes) +
         parts.nodes.substr(kNodeBytes - kGivenNodes) + parts.metadata + parts.tail;
}

Document SampleSection() {
  Section section;
  for (const int eighth : {0, kEighth}) {
    const MapPos at = MapPos::In(kSection, eighth);
    Require(ReadBlock(SampleBlock(eighth == 0 ? 25 : 29, at).Compressed(true), at, section).ok(),
            "a sample can be read");
  }
  section.blocks[0]->original = "another program's bytes";
  return section.Encode();
}

Document& GameDataOf(Document& section) {
  return *section.Get<Document>("Components")->Get<Document>("WorldkeepGameData");
}

// A client can send any note.
bool TryNote(std::string_view input) {
  static const Document kSample = SampleSection();
  Document holder = kSample;
  GameDataOf(holder).Set("Note", Bytes(std::string(input)));
  const absl::StatusOr<Section> section = Section::Decode(holder);
  if (!section.ok()) return false;
  const Document encoded = section->Encode();
  const absl::StatusOr<Section> again = Section::Decode(encoded);
  Require(again.ok() && again->Encode() == encoded, "a note that is written reads the same");
  for (int eighth = 0; eighth < luanti::kEighths; ++eighth) {
    if (!section->blocks[eighth]) continue;
    Require(RenderBlock(*section, eighth, {}, Effort::kQuick).ok(), "each note gives a map block");
  }
  return true;
}

constexpr std::array kParsers = {TryPlain, TryStored, TryNote};

}  // namespace

std::vector<std::string> Seeds() {
  std::vector<std::string> seeds;
  for (uint8_t version = 25; version <= 29; ++version) {
    const SampleParts parts = SampleBlock(version, MapPos::In(kSection, kEighth));
    seeds.push_back(Choosing(0, PlainInput(parts)));
    if (version >= 28) seeds.push_back(Choosing(1, parts.Compressed(false)));
  }
  Document section = SampleSection();
  seeds.push_back(Choosing(2, GameDataOf(section).Get<Bytes>("Note")->view()));
  return seeds;
}

bool Try(std::string_view input) {
  const size_t parser = TakeChoice(input, kParsers.size());
  return kParsers[parser](input);
}

}  // namespace worldkeep::fuzz
