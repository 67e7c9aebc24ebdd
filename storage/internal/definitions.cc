#include "worldkeep/storage/internal/definitions.h"

#include "worldkeep/codecs/capnp.h"
#include "worldkeep/codecs/internal/data_codec.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/inspect.h"
#include "worldkeep/storage/internal/envelope.h"
#include "worldkeep/storage/internal/keys.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxDefinitions = 16'384;
constexpr size_t kMaxDefinitionBytes = size_t{256} << 10;

Codec<PublishedComponent> StoredForm() {
  return BuilderCodec<PublishedComponent>()
      .Field("Game", &PublishedComponent::game)
      .Field("OfChunks", &PublishedComponent::of_chunks)
      .Field("Name", &PublishedComponent::name)
      .Field("Definition", &PublishedComponent::definition);
}

}  // namespace

std::string Definitions::Entry::Key() const {
  return DefinitionKey(fmt::format("{:d} {} {} {}{}", published.of_chunks, codec.shape().version,
                                   published.game.size(), published.game, published.name));
}

absl::StatusOr<Definitions> Definitions::Load(const Snapshot& snapshot) {
  Definitions all;
  WK_RETURN_IF_ERROR(
      ScanSealed(snapshot, kDefinitionSpace, [&](auto, const Envelope& envelope) -> absl::Status {
        WK_ASSIGN_OR_RETURN(const Document stored, FromCapnp(envelope.content));
        WK_ASSIGN_OR_RETURN(const PublishedComponent component, StoredForm().Decode(stored));
        WK_ASSIGN_OR_RETURN(const Codec<Document> codec, DataCodec(component.definition));
        all.entries_.emplace(std::pair(component.of_chunks, component.name),
                             Entry{component, codec});
        return absl::OkStatus();
      }));
  return all;
}

absl::Status Definitions::Publish(const PublishedComponent& component, Batch& batch) {
  if (component.name.size() > kMaxNameBytes || component.game.size() > kMaxNameBytes ||
      UnpackedSize(component.definition) > kMaxDefinitionBytes) {
    return Invalid("is beyond the limit of {} bytes for a name or {} KiB for a definition",
                   kMaxNameBytes, kMaxDefinitionBytes >> 10);
  }
  WK_RETURN_IF_ERROR(detail::CheckStoredKey(component.name));
  WK_ASSIGN_OR_RETURN(const Codec<Document> codec, DataCodec(component.definition));
  const bool withdraws = component.definition.empty();
  const std::pair name(component.of_chunks, component.name);
  for (auto [each, end] = entries_.equal_range(name); each != end;) {
    const Entry& old = each->second;
    if (old.published == component) return absl::OkStatus();
    const bool replaced = old.published.game == component.game &&
                          (withdraws || old.codec.shape().version == codec.shape().version);
    if (replaced) batch.push_back({old.Key(), std::nullopt});
    each = replaced ? entries_.erase(each) : std::next(each);
  }
  if (withdraws) return absl::OkStatus();
  if (entries_.size() == kMaxDefinitions)
    return Refused("the limit of {} definitions is reached", kMaxDefinitions);
  WK_ASSIGN_OR_RETURN(const std::string payload,
                      ToCapnp(*StoredForm().Encode(component).As<Document>()));
  batch.push_back(Seal(entries_.emplace(name, Entry{component, codec})->second.Key(), 0, payload));
  return absl::OkStatus();
}

void Definitions::CheckHolder(const Spot& spot, std::vector<Fault>& faults) const {
  const Document* components = ComponentsOf(spot.holder);
  if (components == nullptr || spot.nested) return;
  const bool of_chunks = spot.kind <= Spot::Kind::kBlockEntity;
  const bool is_part = spot.kind != Spot::Kind::kColumn && spot.kind != Spot::Kind::kPlayer;
  for (const Field& component : components->fields()) {
    std::vector<Codec<Document>> codecs;
    for (auto [each, end] = entries_.equal_range({of_chunks, component.key}); each != end; ++each)
      codecs.push_back(each->second.codec);
    const absl::Status cause = CheckByDefinitions(codecs, component.value);
    if (cause.ok()) continue;
    const std::optional<Uuid> uuid = UuidOf(spot.holder);
    const std::string which = uuid ? uuid->ToString() : std::to_string(spot.index);
    const std::string place = is_part ? fmt::format("{} {} ", NameOf(spot.kind), which) : "";
    faults.push_back(
        {component, At(place + "breaks its published definition", AtKey(component.key, cause))});
  }
}

std::vector<Definitions::Fault> Definitions::FindFaults(const Address& address,
                                                        Document& object) const {
  std::vector<Fault> faults;
  if (!entries_.empty())
    ForEachHolder(address, object, [&](const Spot& spot) { CheckHolder(spot, faults); });
  return faults;
}

std::vector<PublishedComponent> Definitions::List() const {
  std::vector<PublishedComponent> all;
  all.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) all.push_back(entry.published);
  return all;
}

}  // namespace worldkeep
