#include "storage/state/definitions.h"

#include <fmt/format.h>

#include "codecs/data_codec.h"
#include "codecs/inspect.h"
#include "storage/format/envelope.h"
#include "storage/format/keys.h"
#include "storage/state/tokens.h"
#include "util/errors.h"
#include "worldkeep/codecs/capnp.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxDefinitions = 16'384;
constexpr size_t kMaxDefinitionBytes = size_t{256} << 10;
// All stay in memory, where their codecs take several times as much.
constexpr size_t kMaxBytesOfAll = size_t{8} << 20;

size_t BytesOf(const PublishedComponent& component) {
  return component.game.size() + component.name.size() + UnpackedSize(component.definition);
}

Codec<PublishedComponent> StoredForm() {
  return BuilderCodec<PublishedComponent>()
      .Field("Game", &PublishedComponent::game)
      .Field("OfChunks", &PublishedComponent::of_chunks)
      .Field("Name", &PublishedComponent::name)
      .Field("Definition", &PublishedComponent::definition)
      .Field("Access", &PublishedComponent::access, GrantCodec(), OmitDefault());
}

// A limited token cannot replace or withdraw the definitions of others by naming their game.
std::string PublisherOf(const PublishedComponent& component) {
  const Grant& access = component.access;
  if (!access.limited()) return component.game;
  return fmt::format("\n{}\n{}\n{}", fmt::join(access.worlds, "/"), fmt::join(access.groups, "/"),
                     component.game);
}

}  // namespace

std::string Definitions::Entry::Key() const {
  const std::string publisher = PublisherOf(published);
  return DefinitionKey(fmt::format("{:d} {} {} {}{}", published.of_chunks, codec.shape().version,
                                   publisher.size(), publisher, published.name));
}

void Definitions::Put(const PublishedComponent& component, const Codec<Document>& codec) {
  entries_.Put({component.of_chunks, component.name, PublisherOf(component), codec.shape().version},
               {component, codec});
  bytes_ += BytesOf(component);
}

absl::StatusOr<Definitions> Definitions::Load(const EngineSnapshot& snapshot) {
  Definitions all;
  WK_RETURN_IF_ERROR(
      ScanSealed(snapshot, kDefinitionSpace, [&](auto, const Envelope& envelope) -> absl::Status {
        WK_ASSIGN_OR_RETURN(const Document stored, FromCapnp(envelope.content));
        WK_ASSIGN_OR_RETURN(const PublishedComponent component, StoredForm().Decode(stored));
        WK_ASSIGN_OR_RETURN(const Codec<Document> codec, DataCodec(component.definition));
        all.Put(component, codec);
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
  WK_RETURN_IF_ERROR(CheckGrant(component.access));
  WK_RETURN_IF_ERROR(detail::CheckStoredKey(component.name));
  WK_ASSIGN_OR_RETURN(const Codec<Document> codec, DataCodec(component.definition));
  const bool withdraws = component.definition.empty();
  const size_t had = bytes_;
  const auto before = entries_;
  for (const auto& [place, old] :
       before.From({component.of_chunks, component.name, PublisherOf(component), INT64_MIN})) {
    const PublishedComponent& was = old.published;
    if (was.of_chunks != component.of_chunks || was.name != component.name ||
        PublisherOf(was) != PublisherOf(component))
      break;
    if (was == component) return absl::OkStatus();
    if (!withdraws && old.codec.shape().version != codec.shape().version) continue;
    batch.push_back({old.Key(), std::nullopt});
    bytes_ -= BytesOf(was);
    entries_.Erase(place);
  }
  if (withdraws) return absl::OkStatus();
  // An earlier release may have stored more. What does not add to that is taken.
  const size_t part = component.access.limited() ? 2 : 1;
  if (entries_.size() >= std::max(before.size(), kMaxDefinitions / part) ||
      bytes_ + BytesOf(component) > std::max(had, kMaxBytesOfAll / part)) {
    return FailedPrecondition(
        "the limit of {} definitions, of {} MiB in all, is reached; withdraw those of games that "
        "are gone, by publishing an empty one",
        kMaxDefinitions / part, kMaxBytesOfAll / part >> 20);
  }
  WK_ASSIGN_OR_RETURN(const std::string payload,
                      ToCapnp(*StoredForm().Encode(component).As<Document>()));
  batch.push_back(Seal(Entry{component, codec}.Key(), 0, payload));
  Put(component, codec);
  return absl::OkStatus();
}

void Definitions::CheckHolder(const Address& address, const HolderLocation& spot,
                              std::vector<Fault>& faults) const {
  const Document* components = ComponentsOf(spot.holder);
  if (components == nullptr || spot.nested) return;
  const bool of_chunks = spot.kind <= HolderLocation::Kind::kBlockEntity;
  const bool is_part =
      spot.kind != HolderLocation::Kind::kColumn && spot.kind != HolderLocation::Kind::kPlayer;
  for (const Field& component : components->fields()) {
    std::vector<Codec<Document>> codecs;
    for (const auto& [place, entry] : entries_.From({of_chunks, component.key, "", INT64_MIN})) {
      if (entry.published.of_chunks != of_chunks || entry.published.name != component.key) break;
      if (entry.published.access.Has(address.in_world(), address.owner))
        codecs.push_back(entry.codec);
    }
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
    ForEachHolder(address, object,
                  [&](const HolderLocation& spot) { CheckHolder(address, spot, faults); });
  return faults;
}

std::vector<PublishedComponent> Definitions::List() const {
  std::vector<PublishedComponent> all;
  all.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) all.push_back(entry.published);
  return all;
}

}  // namespace worldkeep
