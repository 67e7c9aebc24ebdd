#include "hytale/exporting/world_config.h"

#include "codecs/inspect.h"
#include "hytale/files/live_store.h"
#include "util/errors.h"

namespace worldkeep::hytale {
namespace {

constexpr const char* kConfigFile = "config.json";
constexpr int32_t kConfigVersion = 4;
// "wkeep", and version 8, which is for UUIDs of a private form.
constexpr uint64_t kMadeUp = 0x776b'6565'7000'8000;

// The same for each export, since portals refer to a world by it.
Uuid UuidFrom(const Value& seed, uint64_t high) {
  constexpr uint64_t kVariant = uint64_t{1} << 63;
  return {high, kVariant | ContentHash(seed) >> 2};
}

std::optional<Uuid> UuidIn(const Document& config) {
  if (const auto* uuid = config.Get<Uuid>("UUID")) return *uuid;
  const auto* text = config.Get<std::string>("UUID");
  const absl::StatusOr<Uuid> parsed = Uuid::Parse(text == nullptr ? "" : *text);
  return parsed.ok() ? std::optional(*parsed) : std::nullopt;
}

Document Regions() { return {{"Type", "Hytale"}}; }

struct Settings {
  bool present = false;
  std::optional<Document> document{};  // none if it is absent, damaged, or not JSON
};

absl::StatusOr<Settings> ReadSettings(RecordReader& store, const std::string& world,
                                      const char* name) {
  WK_ASSIGN_OR_RETURN(const StoredObject stored,
                      store.LoadOne(Address::WorldResource(world, name)));
  absl::StatusOr<Content> content = stored.Unpack();
  if (IsTransient(content.status())) return content.status();
  Settings settings{!absl::IsNotFound(content.status())};
  if (content.ok() && std::holds_alternative<Document>(*content))
    settings.document = std::get<Document>(*std::move(content));
  return settings;
}

}  // namespace

bool IsMadeUpUuid(const Value& uuid) {
  return uuid.As<Uuid>() != nullptr && uuid.As<Uuid>()->high == kMadeUp;
}

absl::StatusOr<std::optional<std::string>> GroupOfPlugin(RecordReader& store,
                                                         const std::string& world) {
  WK_ASSIGN_OR_RETURN(const Settings file, ReadSettings(store, world, kPluginFile));
  const std::string* group = file.document ? file.document->Get<std::string>("Players") : nullptr;
  return group == nullptr ? std::nullopt : std::optional(*group);
}

void WorldConfigs::Note(const WorldInfo& world, const std::string& what) {
  notes_.push_back(fmt::format("world \"{}\" {}", world.name, what));
}

void WorldConfigs::MakeUuidUnique(const WorldInfo& world, const std::string& name,
                                  Document& config) {
  const std::optional<Uuid> uuid = UuidIn(config);
  if (!uuid) return;
  const auto [first, added] = uuids_.emplace(*uuid, world.name);
  if (added) return;
  const Uuid other = UuidFrom(Array{*uuid, name}, uuid->high);
  config.Set("UUID", config.Get<Uuid>("UUID") != nullptr ? Value(other) : Value(other.ToString()));
  uuids_.emplace(other, world.name);
  Note(world, fmt::format(
                  "has the UUID of \"{}\", and the game would load only one; it is written with {}",
                  first->second, other.ToString()));
}

// The game sets these for the temporary copy of a template. Under any other name it is meant to
// last.
void WorldConfigs::KeepFromDeletion(const WorldInfo& world, const std::string& name,
                                    Document& config) {
  const std::string& in_save = world.origin.name.empty() ? world.name : world.origin.name;
  const bool as_it_came = world.origin.world != 0 && name == in_save;
  for (const auto& [flag, when] : {std::pair("DeleteOnUniverseStart", "at its next start"),
                                   std::pair("DeleteOnRemove", "when it unloads it")}) {
    bool* set = config.Get<bool>(flag);
    if (set == nullptr || !*set) continue;
    *set = as_it_came;
    Note(world, as_it_came
                    ? fmt::format("has {}, so the game deletes it {}; to keep it, export it "
                                  "under another name with --world and --as",
                                  flag, when)
                    : fmt::format("has {}, and is written without, or the game would delete it {}",
                                  flag, when));
  }
}

void WorldConfigs::DropPlugin(const WorldInfo& world, Document& config) {
  auto* required = config.Get<Document>("RequiredPlugins");
  const bool was_required = required != nullptr && required->Remove(kPluginName);
  if (WantsPlugin(config)) {
    config.Set("ChunkStorage", Regions());
  } else if (!was_required) {
    return;
  }
  Note(world, "plays from worldkeep; it is written for a server without the plugin");
}

absl::StatusOr<std::map<std::string, Document>> WorldConfigs::FilesFor(const WorldInfo& world,
                                                                       const std::string& name) {
  std::map<std::string, Document> files;
  WK_ASSIGN_OR_RETURN(const Settings own, ReadSettings(store_, world.name, kConfigFile));
  Document config = own.document.value_or(Document());
  if (!own.present) {
    WK_ASSIGN_OR_RETURN(const Settings instance, ReadSettings(store_, world.name, "instance.bson"));
    config = instance.document.value_or(Document{{"Version", kConfigVersion},
                                                 {"UUID", UuidFrom(name, kMadeUp)},
                                                 {"Seed", 0},
                                                 {"WorldGen", Document{{"Type", "Void"}}},
                                                 {"ChunkStorage", Regions()}});
    Note(world, instance.document
                    ? "has no config.json; one is written from its instance.bson"
                    : "has no config.json; one is written that generates nothing around it");
  } else if (!own.document) {
    Note(world,
         "has a config.json that cannot be read, so the game gives it a new seed and its default "
         "generator");
  }
  MakeUuidUnique(world, name, config);
  KeepFromDeletion(world, name, config);
  DropPlugin(world, config);
  if (!own.present || (own.document && config != *own.document)) files[kConfigFile] = config;

  WK_ASSIGN_OR_RETURN(const Settings stored, ReadSettings(store_, world.name, kProviderFile));
  Document provider = stored.document.value_or(Document());
  const LiveStore live = LiveStore::Of(config, provider).value_or(LiveStore());
  if (live.kind == LiveStore::Kind::kRegions) return files;
  if (live.kind != LiveStore::Kind::kPlugin) {
    WK_ASSIGN_OR_RETURN(const uint64_t columns, store_.Count({ObjectKind::kColumn, world.name}));
    if (columns == 0) return files;
    Note(world, fmt::format("names the chunk storage \"{}\" in {}; {} is written so that the game "
                            "finds the region files",
                            live.type, live.file, kProviderFile));
  }
  provider.Set("CurrentProvider", Regions());
  files[kProviderFile] = std::move(provider);
  return files;
}

}  // namespace worldkeep::hytale
