#include "backup/manifest.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/time/time.h"
#include "codecs/compact_json.h"
#include "util/errors.h"
#include "worldkeep/codecs/bson.h"
#include "worldkeep/codecs/builder_codec.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::backup {
namespace {

constexpr size_t kHashBytes = 6;

Codec<BlobId> HexBlobId() {
  const auto write = [](const BlobId& id) {
    return absl::BytesToHexString({reinterpret_cast<const char*>(id.data()), id.size()});
  };
  const auto read = [](const std::string& text) -> absl::StatusOr<BlobId> {
    BlobId id{};
    if (text.size() != 2 * id.size() ||
        text.find_first_not_of("0123456789abcdef") != std::string::npos)
      return Invalid("expected {} hexadecimal digits", 2 * id.size());
    std::ranges::copy(absl::HexStringToBytes(text), id.begin());
    return id;
  };
  return ConvertedCodec<BlobId>(DefaultCodec<std::string>(), write, read);
}

std::tuple<ObjectKind, std::string_view> PlaceOfTree(const Manifest::Tree& tree) {
  return {tree.kind, tree.owner};
}

Codec<Manifest> ManifestCodec() {
  using Tree = Manifest::Tree;
  const Codec<uint64_t> number = ConvertedCodec<uint64_t>(
      DefaultCodec<int64_t>(), [](uint64_t value) { return static_cast<int64_t>(value); },
      [](int64_t value) { return static_cast<uint64_t>(value); });
  const Codec<ObjectKind> kind =
      EnumOf<ObjectKind>({{ObjectKind::kColumn, "Columns"},
                          {ObjectKind::kPlayer, "Players"},
                          {ObjectKind::kWorldResource, "WorldResources"},
                          {ObjectKind::kGroupResource, "GroupResources"}});
  const Codec<Tree> tree =
      BuilderCodec<Tree>()
          .Field("Of", &Tree::kind, kind, Required())
          .Field("Owner", &Tree::owner, Required())
          .Field("Root", &Tree::root, HexBlobId(), OmitDefault())
          .Field("HasGaps", &Tree::has_gaps, OmitDefault())
          .Field("WorldId", &Tree::world_id,
                 ConvertedCodec<uint32_t>(
                     DefaultCodec<int64_t>(), [](uint32_t id) { return int64_t{id}; },
                     [](int64_t id) { return static_cast<uint32_t>(id); }),
                 OmitDefault());
  const Codec<WorldInfo> world = BuilderCodec<WorldInfo>()
                                     .Field("Name", &WorldInfo::name, Required())
                                     .Field("Origin", &WorldInfo::origin,
                                            BuilderCodec<WorldOrigin>()
                                                .Field("World", &WorldOrigin::world, number)
                                                .Field("Save", &WorldOrigin::save, number)
                                                .Field("Group", &WorldOrigin::group)
                                                .Field("Name", &WorldOrigin::name, OmitDefault())
                                                .Field("Game", &WorldOrigin::game, OmitDefault()),
                                            OmitDefault());
  const auto time = ConvertedCodec<WallTime>(DefaultCodec<int64_t>(), UnixMicros, WallTimeOf);
  const Codec<TokenInfo> token =
      BuilderCodec<TokenInfo>()
          .Field("Name", &TokenInfo::name, Required())
          .Field("Role", &TokenInfo::role,
                 EnumOf<Role>(
                     {{Role::kRead, "Read"}, {Role::kWrite, "Write"}, {Role::kAdmin, "Admin"}}),
                 Required())
          .Field("UnixSeconds", &TokenInfo::created_unix_seconds)
          .Field("Access", &TokenInfo::access, GrantCodec(), OmitDefault());
  const auto seconds = ConvertedCodec<std::chrono::seconds>(
      DefaultCodec<int64_t>(), [](std::chrono::seconds age) { return int64_t{age.count()}; },
      [](int64_t count) { return std::chrono::seconds(count); });
  const Codec<Settings> settings =
      BuilderCodec<Settings>()
          .Field("Universe", &Settings::universe, number)
          .Field("History", &Settings::limits,
                 BuilderCodec<HistoryLimits>()
                     .Field("Seconds", &HistoryLimits::age, seconds)
                     .Field("Bytes", &HistoryLimits::bytes, number),
                 OmitDefault())
          .Field("Tokens", &Settings::tokens, MapOf(token), OmitDefault())
          .Field("Repositories", &Settings::repositories, ListOf(number), OmitDefault());
  // As BSON, since JSON would not keep the types of its numbers.
  const auto exact = ConvertedCodec<Document>(
      DefaultCodec<Bytes>(),
      [](const Document& value) { return Bytes(ToBson(value).value_or("")); },
      [](const Bytes& bson) { return FromBson(bson.view()); });
  const Codec<PublishedComponent> definition =
      BuilderCodec<PublishedComponent>()
          .Field("Game", &PublishedComponent::game)
          .Field("OfChunks", &PublishedComponent::of_chunks)
          .Field("Name", &PublishedComponent::name)
          .Field("Definition", &PublishedComponent::definition, exact)
          .Field("Access", &PublishedComponent::access, GrantCodec(), OmitDefault());
  const Codec<SnapshotInfo> snapshot =
      BuilderCodec<SnapshotInfo>()
          .Field("Name", &SnapshotInfo::name, Required())
          .Field("Revision", &SnapshotInfo::revision, number)
          .Field("UnixMicros", &SnapshotInfo::time, time)
          .Field("Author", &SnapshotInfo::author)
          .Field("Imported", &SnapshotInfo::imported, OmitDefault())
          .Field("Partial", &SnapshotInfo::partial, OmitDefault())
          .Field("OnlyWorlds", &SnapshotInfo::worlds);
  const Codec<Manifest::Point> point =
      BuilderCodec<Manifest::Point>()
          .Field("Snapshot", &Manifest::Point::snapshot, snapshot, Required())
          .Field("Worlds", &Manifest::Point::worlds, ListOf(world))
          .Field("Groups", &Manifest::Point::groups)
          .Field("Trees", &Manifest::Point::trees, ListOf(tree));
  return BuilderCodec<Manifest>()
      .Version(kFormat)
      .Field("UnixMicros", &Manifest::time, time, Required())
      .Field("Committed", &Manifest::committed, time)
      .Field("Revision", &Manifest::revision,
             BuilderCodec<Revision>()
                 .Field("Epoch", &Revision::epoch, number)
                 .Field("Number", &Revision::number, number))
      .Field("OnlyWorld", &Manifest::only_world, OmitDefault())
      .Field("Worlds", &Manifest::worlds, ListOf(world))
      .Field("Groups", &Manifest::groups)
      .Field("Trees", &Manifest::trees, ListOf(tree), Required())
      .Field("Columns", &Manifest::columns)
      .Field("Players", &Manifest::players)
      .Field("Resources", &Manifest::resources)
      .Field("LeftOut", &Manifest::left_out, OmitDefault())
      .Field("Notes", &Manifest::notes, OmitDefault())
      .Field("AddedBytes", &Manifest::added_bytes)
      .Field("Sequence", &Manifest::sequence)
      .Field("Scheduled", &Manifest::scheduled, OmitDefault())
      .Field("Settings", &Manifest::settings, settings)
      .Field("Definitions", &Manifest::definitions, ListOf(definition), OmitDefault())
      .Field("Points", &Manifest::points, ListOf(point), OmitDefault());
}

}  // namespace

absl::Status TooNewFormat(int format) {
  return Unimplemented(
      "has format {}, and this release of worldkeep reads up to format {}; use a later release. "
      "Nothing was changed",
      format, kFormat);
}

const Manifest::Tree* Manifest::FindTree(ObjectKind kind, const std::string& owner) const {
  const std::tuple<ObjectKind, std::string_view> place(kind, owner);
  const auto found = std::ranges::lower_bound(trees, place, {}, PlaceOfTree);
  return found == trees.end() || PlaceOfTree(*found) != place ? nullptr : &*found;
}

void Manifest::Sort() {
  const auto sort = [](auto& state) {
    std::ranges::sort(state.worlds, {}, &WorldInfo::name);
    std::ranges::sort(state.groups);
    std::ranges::sort(state.trees, {}, PlaceOfTree);
  };
  sort(*this);
  std::ranges::for_each(points, sort);
}

Manifest Manifest::At(const Point& point) const {
  return {.id = id,
          .time = point.snapshot.time,
          .revision = {revision.epoch, point.snapshot.revision},
          .worlds = point.worlds,
          .groups = point.groups,
          .trees = point.trees};
}

std::string Manifest::Seal() {
  std::string text = CompactJson(ManifestCodec().Encode(*this)) + '\n';
  id = absl::FormatTime("%Y%m%dT%H%M%SZ-", absl::FromUnixMicros(UnixMicros(time)),
                        absl::UTCTimeZone()) +
       HexHash(text, kHashBytes);
  return text;
}

absl::StatusOr<Manifest> Manifest::Read(const std::string& id, std::string_view text) {
  if (!id.ends_with(HexHash(text, kHashBytes))) return DataLoss("has been altered");
  const absl::StatusOr<Document> document = FromJson(text);
  const int32_t* format = document.ok() ? document->Get<int32_t>("Version") : nullptr;
  if (format != nullptr && *format > kFormat) return TooNewFormat(*format);
  absl::StatusOr<Manifest> manifest =
      document.ok() ? ManifestCodec().Decode(*document) : document.status();
  if (!manifest.ok()) return DataLoss("{}", MessageOf(manifest.status()));
  manifest->id = id;
  manifest->Sort();
  if (manifest->settings.universe == 0) manifest->settings.universe = manifest->revision.epoch;
  return manifest;
}

}  // namespace worldkeep::backup
