// A pack file; and a node, an object's list and a manifest, each under its true hash.
#include <fstream>

#include "backup/backup_reader.h"
#include "backup/tree.h"
#include "backup/walk.h"
#include "tests/fuzz/samples.h"
#include "tests/fuzz/target.h"
#include "util/files.h"
#include "worldkeep/codecs/capnp.h"

namespace worldkeep::fuzz {
namespace {

using backup::BlobId;
using backup::BlobKind;
using backup::Manifest;
using backup::Packs;
namespace fs = std::filesystem;

BlobId Add(Packs& packs, BlobKind kind, std::string_view blob) {
  const BlobId id = backup::IdOf(kind, blob).value();
  Require(packs.Add(id, blob).ok(), "the scratch folder can be written");
  return id;
}

// A backup of forty players, who are all the same.
struct Sample {
  Sample() {
    Packs packs = Packs::Open(folder.path()).value();
    object =
        backup::EncodeRecords({{{RecordKind::kDocument},
                                Add(packs, BlobKind::kRecord, ToCapnp(MixedDocument()).value())}});
    backup::TreeWriter writer([&](BlobKind kind, std::string_view node) {
      return Add(packs, kind, nodes.emplace_back(node));
    });
    const BlobId id = Add(packs, BlobKind::kObject, object);
    for (uint64_t i = 1; i <= 40; ++i) {
      const Address player = Address::Player({0, i});
      Require(writer.Add({ListingKey(player), id, {player, {0, i}, ImportMark{1, i}}}).ok(),
              "the sample can be made");
    }
    manifest.groups = {kDefaultGroup};
    manifest.trees = {{ObjectKind::kPlayer, kDefaultGroup, writer.Finish().value()}};
    Require(packs.Flush().ok(), "the scratch folder can be written");
    name = packs.names().front();
    pack = packs.ReadAt({0, 0, UINT32_MAX}).value();
  }

  TemporaryFolder folder = TemporaryFolder::Create().value();
  std::string object;
  std::vector<std::string> nodes;
  Manifest manifest;
  std::string name;
  std::string pack;
};

const Sample& TheSample() {
  static const Sample kSample;
  return kSample;
}

// As `verify` and `restore` do.
bool ReadWhole(const Packs& packs, const Manifest& manifest) {
  bool whole = true;
  backup::Walk walk(packs);
  walk.ReadRecordsFromNowOn();
  walk.Through(manifest, [&whole](const std::string&, const absl::Status&) { whole = false; });
  backup::BackupReader reader(packs, manifest);
  std::vector<std::string> gaps;
  for (const Manifest::Tree& tree : manifest.trees) {
    const auto unpack = [](const StoredObject& object) { return object.Unpack().status(); };
    whole = reader.LoadAll({tree.kind, tree.owner}, gaps, unpack).ok() && whole;
  }
  return whole && gaps.empty();
}

}  // namespace

std::vector<std::string> Seeds() {
  const Sample& sample = TheSample();
  std::vector<std::string> seeds = {Choosing(0, sample.pack), Choosing(2, sample.object),
                                    Choosing(3, Manifest(sample.manifest).Seal())};
  for (const std::string& node : sample.nodes) seeds.push_back(Choosing(1, node));
  return seeds;
}

bool Try(std::string_view input) {
  const size_t parser = TakeChoice(input, 4);
  const Sample& sample = TheSample();
  for (const fs::directory_entry& file : fs::directory_iterator(sample.folder.path()))
    fs::remove(file);
  std::ofstream(sample.folder.path() / sample.name) << (parser == 0 ? input : sample.pack);
  Packs packs = Packs::Open(sample.folder.path()).value();
  absl::StatusOr<Manifest> manifest = sample.manifest;
  if (parser == 1) manifest->trees[0].root = Add(packs, BlobKind::kNode, input);
  if (parser == 2) {
    backup::TreeWriter writer(
        [&packs](BlobKind kind, std::string_view node) { return Add(packs, kind, node); });
    writer.Add({ListingKey(Address::Player({})), Add(packs, BlobKind::kObject, input)})
        .IgnoreError();
    manifest->trees[0].root = writer.Finish().value();
  }
  if (parser == 3) manifest = Manifest::Read(backup::HexHash(input, 6), input);
  return packs.Flush().ok() && manifest.ok() && ReadWhole(packs, *manifest);
}

}  // namespace worldkeep::fuzz
