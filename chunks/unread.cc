#include "chunks/unread.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "chunks/column_access.h"
#include "chunks/model_form.h"
#include "util/errors.h"
#include "util/text.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep {
namespace {

struct GameComponent {
  std::string_view name;
  bool of_section;
  Contents contents;
};

// The model has no place for the last five. What can be read of them is moved out on the way in, so
// one that is still there could not be.
constexpr auto kGameComponents = std::to_array<GameComponent>({
    {"ChunkColumn", false, kCells | kHolders},
    {"EntityChunk", false, kEntities},
    {"BlockComponentChunk", false, kBlockEntities},
    {"BlockChunk", false, kMaps},
    {"EnvironmentChunk", false, kMaps},
    {"Block", true, kBlocks},
    {"Fluid", true, kFluids},
    {"BlockPhysics", true, kSupport},
    {kKeptCells, true, kBlocks | kHolders},
    {"Entity", true, kEntities},
    {"BlockComponent", true, kBlockEntities},
    {"Environment", true, kMaps},
    {"HeightmapColumn", false, kMaps},
});

template <class Test>
bool AnyValueIn(Value& value, const Test& test) {
  if (test(value)) return true;
  if (auto* array = value.As<Array>())
    return std::ranges::any_of(*array, [&](Value& each) { return AnyValueIn(each, test); });
  auto* document = value.As<Document>();
  return document != nullptr && std::ranges::any_of(document->fields(), [&](Field& each) {
           return AnyValueIn(each.value, test);
         });
}

bool IsPlacedHolder(Value& value) {
  return ComponentsOf(value) != nullptr && PositionOf(*value.As<Document>());
}

bool IsPayload(Value& value) { return value.As<Bytes>() != nullptr; }

// The first byte of a fluid's payload is the kind of its palette, and 0 if it has none.
bool MayHoldFluid(Value& value) {
  return IsPayload(value) && !value.As<Bytes>()->empty() && (*value.As<Bytes>())[0] != 0;
}

bool IsHoldersByCell(Value& value) {
  auto* map = value.As<Document>();
  return map != nullptr && !map->empty() && std::ranges::all_of(map->fields(), [](Field& each) {
           return ParseInteger<int32_t>(each.key) && ComponentsOf(each.value) != nullptr;
         });
}

// `holder` has the component.
Contents UnreadIn(Field& component, const Document& holder, bool of_section) {
  const auto* built_in = Schema::Default().chunks().any().Find(component.key);
  if (const Contents contents = ContentsOfComponent(component.key, of_section)) {
    const auto* fields = component.value.As<Document>();
    if (built_in == nullptr || fields == nullptr || holder.Find(component.key) != &component.value)
      return contents;
    const bool readable =
        IsModelForm(component.key, component.value)
            ? VersionOfComponent(component.value) <= built_in->codec->shape->version
            : IsReadableList(component.key, *fields);
    return readable ? 0 : contents;
  }
  if (built_in != nullptr) return 0;
  // Where the usual component is missing, a later game may have put another in its place.
  const char* usual = of_section ? "Block" : "ChunkColumn";
  if (holder.Find(usual) == nullptr && AnyValueIn(component.value, IsPayload)) return kCells;
  if (of_section && holder.Find("Fluid") == nullptr && AnyValueIn(component.value, MayHoldFluid))
    return kFluids;
  if (AnyValueIn(component.value, IsPlacedHolder)) return kForeignEntities;
  return AnyValueIn(component.value, IsHoldersByCell) ? kBlockEntities : 0;
}

std::string DescribeContents(Contents contents) {
  std::vector<const char*> names;
  for (const auto& [bits, name] : {std::pair<Contents, const char*>(kBlocks, "blocks"),
                                   {kFluids, "fluids"},
                                   {kEntities | kForeignEntities, "entities"},
                                   {kBlockEntities, "block entities"},
                                   {kSupport, "support"},
                                   {kMaps, "heights, tints or environments"}}) {
    if ((contents & bits) != 0) names.push_back(name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

std::string UnreadPart::Name() const {
  return fmt::format("component {} of version {}", Printable(component.key.substr(0, 100)),
                     VersionOfComponent(component.value));
}

std::string UnreadPart::ToString() const {
  return fmt::format("{}{} is kept as it came, and cannot be read for {}",
                     section ? fmt::format("section {}: ", *section) : "", Name(),
                     DescribeContents(contents));
}

Contents ContentsOfComponent(std::string_view name, bool of_section) {
  const auto* known = std::ranges::find(kGameComponents, name, &GameComponent::name);
  return known != kGameComponents.end() && known->of_section == of_section ? known->contents : 0;
}

std::vector<UnreadPart> UnreadPartsOf(Document& column, Contents wanted, Heights heights) {
  std::vector<UnreadPart> parts;
  const auto look = [&](std::optional<int32_t> section, Document* components) {
    if (components == nullptr) return;
    for (Field& component : components->fields()) {
      const Contents contents = UnreadIn(component, *components, section.has_value());
      if ((contents & wanted) != 0) parts.push_back({section, component, contents});
    }
  };
  // A column of another shape altogether has its fields for components.
  look(std::nullopt, column.Find("Components") != nullptr ? ComponentsOf(column) : &column);
  for (const auto& [y, section] : SectionsOf(column)) {
    if (!heights.Contains(y)) continue;
    look(y, section->As<Document>() != nullptr && ComponentsOf(*section) == nullptr
                ? section->As<Document>()
                : ComponentsOf(*section));
  }
  return parts;
}

std::vector<UnreadPart> UnreadPartsOf(const Holder<ChunkStore>& column, Contents wanted,
                                      Heights heights) {
  const auto keeps = [](const auto& section) { return !section.second.Kept().empty(); };
  const auto* all = column.Get<ChunkColumn>();
  if (all != nullptr && column.Kept().empty() && std::ranges::none_of(all->sections, keeps))
    return {};
  Document encoded = column.Encode();
  return UnreadPartsOf(encoded, wanted, heights);
}

std::vector<UnreadPart> ChangedUnreadParts(Document& then, Document& now) {
  std::map<std::pair<std::optional<int32_t>, std::string>, UnreadPart> changed;
  for (Document* column : {&then, &now}) {
    for (UnreadPart& part : UnreadPartsOf(*column, kCellsAndHolders)) {
      const auto [other, added] = changed.try_emplace({part.section, part.component.key}, part);
      if (!added && other->second == part) changed.erase(other);
    }
  }
  std::vector<UnreadPart> parts;
  parts.reserve(changed.size());
  for (auto& [place, part] : changed) parts.push_back(std::move(part));
  return parts;
}

absl::Status CheckBlocksReadable(const std::vector<const KeptComponent*>& kept) {
  Document components;
  for (const KeptComponent* each : kept) components.Append(each->name, each->value);
  for (Field& component : components.fields()) {
    const Contents contents =
        component.key == "Block" ? kBlocks : UnreadIn(component, components, true);
    if ((contents & kBlocks) != 0) return RefuseUnread({{std::nullopt, component, contents}});
  }
  return absl::OkStatus();
}

absl::Status RefuseUnread(const std::vector<UnreadPart>& parts) {
  if (parts.empty()) return absl::OkStatus();
  constexpr size_t kNamed = 5;
  std::vector<std::string> names = {parts.front().Name()};
  for (const UnreadPart& part : parts) {
    if (names.size() < kNamed && std::ranges::count(names, part.Name()) == 0)
      names.push_back(part.Name());
  }
  if (parts.size() == 1) return FailedPrecondition("{}", parts.front().ToString());
  if (names.size() == 1)
    return FailedPrecondition("{}; so are {} more", parts.front().ToString(), parts.size() - 1);
  return FailedPrecondition("{}; so are {} more ({})", parts.front().ToString(), parts.size() - 1,
                            fmt::join(names, ", "));
}

void UnreadTally::Add(const Address& column, const std::vector<UnreadPart>& parts) {
  constexpr size_t kMaxKinds = 100;
  for (const UnreadPart& part : parts) {
    ++count_;
    std::tuple key(column.owner, part.Name(), part.contents);
    if (kinds_.size() >= kMaxKinds && !kinds_.contains(key)) key = {"", "", part.contents};
    Kind& kind = kinds_[key];
    if (kind.count++ == 0) kind.first = fmt::format("{}: {}", column.ToString(), part.ToString());
  }
}

std::vector<std::string> UnreadTally::Lines(Contents wanted, Contents but) const {
  std::vector<std::string> lines;
  for (const auto& [key, kind] : kinds_) {
    const Contents contents = std::get<Contents>(key);
    if ((contents & wanted) == 0 || (contents & but) != 0) continue;
    lines.push_back(kind.count == 1
                        ? kind.first
                        : fmt::format("{}; so are {} more", kind.first, kind.count - 1));
  }
  return lines;
}

}  // namespace worldkeep
