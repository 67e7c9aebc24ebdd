// Hytale's payloads, each alone, and the BSON of a column.
#include <array>

#include "chunks/model_form.h"
#include "hytale/column/column_document.h"
#include "hytale/column/environment_payload.h"
#include "hytale/column/layout_note.h"
#include "hytale/column/payloads.h"
#include "tests/fuzz/samples.h"
#include "tests/fuzz/target.h"
#include "tests/support/newer_column.h"
#include "worldkeep/codecs/bson.h"

namespace worldkeep::fuzz {
namespace {

template <class Model>
bool TryPayload(std::string_view input) {
  Model model;
  if (!hytale::ReadPayload(input, model).ok()) return false;
  const std::string written = hytale::WritePayload(model);
  Model again;
  Require(hytale::ReadPayload(written, again).ok(), "what is written can be read");
  return true;
}

bool TryColumn(std::string_view input) {
  if (const absl::StatusOr<Document> document = FromBson(input); document.ok())
    Require(ToBson(*document).value_or("") == input, "BSON comes back byte for byte");
  absl::StatusOr<Document> column = hytale::ColumnFromBson(input);
  if (!column.ok()) return false;
  Require(CheckModelForms(*column).ok(), "what is converted can be committed");
  Require(hytale::ColumnToBson(*std::move(column)).value_or("") == input,
          "a column comes back byte for byte");
  return true;
}

Document SeedOfNewerGame() {
  const Document entity = {{"Components", MixedDocument()}};
  return NewerColumn({{"Entity", Document{{"Entities", Array{entity}}}},
                      {"BlockComponent", Document{{"Blocks", Document{{"7", entity}}}}}});
}

// A client can send any note.
bool TryNote(std::string_view input) {
  static const Document kColumn = hytale::ColumnFromBson(ToBson(SeedOfNewerGame()).value()).value();
  Document column = kColumn;
  column.Set(hytale::kNoteKey, Bytes(std::string(input)));
  if (!hytale::CheckLayoutNote(column).ok()) return false;
  Require(hytale::ColumnToBson(std::move(column)).ok(), "what can be committed can be exported");
  return true;
}

constexpr std::array kParsers = {TryColumn,
                                 TryPayload<BlockSection>,
                                 TryPayload<FluidSection>,
                                 TryPayload<BlockPhysics>,
                                 TryPayload<BlockChunk>,
                                 TryPayload<EnvironmentChunk>,
                                 TryPayload<hytale::SectionEnvironment>,
                                 TryNote};

}  // namespace

std::vector<std::string> Seeds() {
  using hytale::WritePayload;
  Holder<ChunkStore> column = SmallColumn(0);
  const Holder<ChunkStore>& section = column.Get<ChunkColumn>()->sections.begin()->second;
  FluidSection fluids;
  fluids.fluids.Set(7, "Water");
  fluids.levels.Set(7, 3);
  BlockSection wide;
  for (int cell = 0; cell < 300; ++cell) wide.blocks.Set(cell, std::to_string(cell));
  const std::string newer = ToBson(SeedOfNewerGame()).value();
  hytale::SectionEnvironment environment{
      {"A", "B"}, 2, {{{9, 0}, {31, 1}}, {{31, 0}}}, std::vector<uint16_t>(kMapCells)};
  environment.cells[5] = 1;
  return {Choosing(0, hytale::ColumnToBson(Schema::Default().NewColumn().Encode()).value()),
          Choosing(0, hytale::ColumnToBson(column.Encode()).value()),
          Choosing(0, hytale::ColumnToBson(MixedDocument()).value()),
          Choosing(1, WritePayload(*section.Get<BlockSection>())),
          Choosing(1, WritePayload(BlockSection())),
          Choosing(1, WritePayload(wide)),
          Choosing(2, WritePayload(fluids)),
          Choosing(2, WritePayload(FluidSection())),
          Choosing(3, WritePayload(BlockPhysics())),
          Choosing(4, WritePayload(*column.Get<BlockChunk>())),
          Choosing(5, WritePayload(*column.Get<EnvironmentChunk>())),
          Choosing(0, newer),
          Choosing(6, WritePayload(environment)),
          Choosing(
              7, std::string(hytale::ColumnFromBson(newer)->Get<Bytes>(hytale::kNoteKey)->view()))};
}

bool Try(std::string_view input) {
  const size_t parser = TakeChoice(input, kParsers.size());
  return kParsers[parser](input);
}

}  // namespace worldkeep::fuzz
