#include "hytale/files/live_store.h"

namespace worldkeep::hytale {
namespace {

bool IsElsewhere(const LiveStore& store) {
  return store.kind != LiveStore::Kind::kRegions && store.kind != LiveStore::Kind::kNowhere;
}

LiveStore StoreOf(const Value* stated) {
  using Kind = LiveStore::Kind;
  const Document* provider = stated == nullptr ? nullptr : stated->As<Document>();
  const std::string* type = provider == nullptr ? nullptr : provider->Get<std::string>("Type");
  if (type == nullptr) return {Kind::kUnknown, "none"};
  if (*type == "Hytale" || *type == "IndexedStorage") return {Kind::kRegions, *type};
  if (*type == "RocksDb") return {Kind::kRocksDb, *type};
  if (*type == "Worldkeep") return {Kind::kPlugin, *type};
  if (*type == "Empty") return {Kind::kNowhere, *type};
  const auto* loaders = provider->Get<Array>("Loaders");
  if (*type != "Migration" || loaders == nullptr) return {Kind::kUnknown, *type};
  // A column may be in any of the loaders, and its latest state in the saver.
  LiveStore store{Kind::kNowhere, *type};
  for (const Value& loader : *loaders) {
    LiveStore each = StoreOf(&loader);
    if (IsElsewhere(each)) return each;
    if (each.kind == Kind::kRegions) store.kind = each.kind;
  }
  LiveStore saver = StoreOf(provider->Find("Saver"));
  return IsElsewhere(saver) ? saver : store;
}

}  // namespace

bool WantsPlugin(const Document& config) {
  return StoreOf(config.Find("ChunkStorage")).kind == LiveStore::Kind::kPlugin;
}

std::optional<LiveStore> LiveStore::Of(const Document& config, const Document& provider) {
  const auto states = [](const Document& file, const char* key) {
    const Value* stated = file.Find(key);
    if (stated == nullptr || stated->is_null()) return false;
    return stated->As<Document>() == nullptr || stated->As<Document>()->Find("Type") != nullptr;
  };
  const bool recorded = states(provider, "CurrentProvider");
  if (!recorded && !states(config, "ChunkStorage")) return std::nullopt;
  LiveStore store =
      StoreOf(recorded ? provider.Find("CurrentProvider") : config.Find("ChunkStorage"));
  store.file = recorded ? kProviderFile : "config.json";
  return store;
}

}  // namespace worldkeep::hytale
