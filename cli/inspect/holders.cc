#include "worldkeep/cli/inspect/holders.h"

#include <fnmatch.h>

#include <cmath>
#include <map>

#include "worldkeep/chunks/internal/model_form.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"
#include "worldkeep/codecs/standard_codecs.h"

namespace worldkeep::cli {
namespace {

using Kind = Spot::Kind;

Document* AsHolder(Value& value) {
  return ComponentsOf(value) != nullptr ? value.As<Document>() : nullptr;
}

Vector3 ToVector(BlockPos block) { return {1.0 * block.x, 1.0 * block.y, 1.0 * block.z}; }

class HolderWalk {
 public:
  HolderWalk(const Address& address, absl::FunctionRef<void(const Spot&)> visit)
      : address_(address), visit_(visit) {}

  void Run(Document& object) {
    if (address_.kind != ObjectKind::kColumn)
      return Visit({address_.is_resource() ? Kind::kResource : Kind::kPlayer, address_, object,
                    PositionOf(object)});
    const auto expect = [this](Value& value, Kind kind, std::optional<Vector3> position) {
      if (value.As<Document>() != nullptr)
        expected_.emplace(&value, Spot{kind, address_, *value.As<Document>(), position});
    };
    const auto block = [this](int32_t index) {
      return ToVector(BlockInColumn(address_.column, index));
    };
    for (const auto& [y, section] : SectionsOf(object))
      expect(*section, Kind::kSection, block(y * kSectionCells));
    if (Document* all = BlockEntitiesOf(object)) {
      for (auto& [key, each] : all->fields())
        expect(each, Kind::kBlockEntity, block(ParseInteger<int32_t>(key).value_or(0)));
    }
    if (Array* all = EntitiesOf(object)) {
      for (Value& each : *all)
        expect(each, Kind::kEntity,
               each.As<Document>() == nullptr ? std::nullopt : PositionOf(*each.As<Document>()));
    }
    Visit({Kind::kColumn, address_, object, block(0)});
  }

 private:
  void Visit(const Spot& spot) {
    visit_(spot);
    for (Field& field : spot.holder.fields()) Descend(field.value, spot);
  }

  void Descend(Value& value, const Spot& outer) {
    if (auto* array = value.As<Array>()) {
      for (Value& element : *array) Descend(element, outer);
    }
    auto* document = value.As<Document>();
    if (document == nullptr) return;
    if (const auto known = expected_.find(&value); known != expected_.end())
      return Visit(known->second);
    if (AsHolder(value) == nullptr) {
      for (Field& field : document->fields()) Descend(field.value, outer);
      return;
    }
    // Later versions of the game keep entities in components of the sections.
    const std::optional<Vector3> own = PositionOf(*document);
    const bool in_the_world = outer.kind == Kind::kColumn || outer.kind == Kind::kSection;
    Visit({in_the_world && !own && !UuidOf(*document) ? Kind::kBlockEntity : Kind::kEntity,
           address_, *document, own ? own : outer.position, !in_the_world || !own});
  }

  const Address& address_;
  absl::FunctionRef<void(const Spot&)> visit_;
  std::map<const Value*, Spot> expected_;
};

void VisitValue(std::string& path, std::string_view key, Value& value,
                absl::FunctionRef<void(const std::string&, const Value&)> visit) {
  if (AsHolder(value) != nullptr) return;
  const size_t size = path.size();
  path.append(size == 0 ? "" : ".").append(key);
  visit(path, value);
  if (auto* document = value.As<Document>()) {
    for (Field& field : document->fields()) VisitValue(path, field.key, field.value, visit);
  } else if (auto* array = value.As<Array>()) {
    for (size_t i = 0; i < array->size(); ++i)
      VisitValue(path, std::to_string(i), (*array)[i], visit);
  }
  path.resize(size);
}

}  // namespace

const char* NameOf(Spot::Kind kind) {
  constexpr std::array kNames = {"column", "section", "block entity",
                                 "entity", "player",  "resource"};
  return kNames[static_cast<size_t>(kind)];
}

void ForEachHolder(const Address& address, Document& object,
                   absl::FunctionRef<void(const Spot&)> visit) {
  HolderWalk(address, visit).Run(object);
}

void ForEachValue(const Spot& spot,
                  absl::FunctionRef<void(const std::string& path, const Value&)> visit) {
  Document* top =
      spot.kind == Kind::kResource ? &spot.holder : spot.holder.Get<Document>("Components");
  std::string path;
  for (size_t i = 0; top != nullptr && i < top->fields().size(); ++i) {
    Field& field = top->fields()[i];
    if (!IsModelForm(field.key, field.value)) VisitValue(path, field.key, field.value, visit);
  }
}

Value* ValueAt(Document& document, std::string_view path) {
  Value* value = nullptr;
  for (const std::string_view key : Split(path, '.')) {
    Document* fields = value == nullptr ? &document : value->As<Document>();
    Array* array = value == nullptr ? nullptr : value->As<Array>();
    const size_t index = ParseInteger<size_t>(key).value_or(SIZE_MAX);
    value = fields != nullptr                           ? fields->Find(key)
            : array != nullptr && index < array->size() ? &(*array)[index]
                                                        : nullptr;
    if (value == nullptr) break;
  }
  return value;
}

std::optional<Stack> StackIn(const Value& value) {
  const auto* fields = value.As<Document>();
  const std::string* id = fields == nullptr ? nullptr : fields->Get<std::string>("Id");
  const Value* quantity = id == nullptr ? nullptr : fields->Find("Quantity");
  if (quantity == nullptr) return std::nullopt;
  return Stack{*id, detail::ReadInteger(*quantity, 0, INT64_MAX).value_or(0)};
}

std::optional<Vector3> PositionOf(Document& holder) {
  static const Codec<Vector3> kCodec = Vector3::MakeCodec();
  const Value* stored = ValueAt(holder, "Components.Transform.Position");
  const absl::StatusOr<Vector3> position = kCodec.Decode(stored == nullptr ? Value() : *stored);
  return position.ok() ? std::optional(*position) : std::nullopt;
}

std::optional<BlockPos> BlockOf(Vector3 position) {
  const auto fits = [](double each) { return each >= INT32_MIN && each < INT32_MAX; };
  if (!fits(position.x) || !fits(position.y) || !fits(position.z)) return std::nullopt;
  const auto whole = [](double each) { return static_cast<int32_t>(std::floor(each)); };
  return BlockPos{whole(position.x), whole(position.y), whole(position.z)};
}

std::optional<Uuid> UuidOf(Document& holder) {
  const Value* uuid = ValueAt(holder, "Components.UUID.UUID");
  return uuid == nullptr || uuid->As<Uuid>() == nullptr ? std::nullopt
                                                        : std::optional(*uuid->As<Uuid>());
}

std::string LabelOf(Document& holder) {
  for (const char* path : {"NPC.RoleName", "Item.Item.Id", "SpawnMarkerComponent.SpawnMarker",
                           "Nameplate.Text", "Model.Model.Id"}) {
    const Value* value = ValueAt(holder, fmt::format("Components.{}", path));
    const std::string* text = value == nullptr ? nullptr : value->As<std::string>();
    if (text != nullptr && !text->empty())
      return (std::string_view(path).starts_with("Spawn") ? "spawn marker " : "") + *text;
  }
  return "(unnamed)";
}

bool Matches(const std::string& pattern, const std::string& name) {
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

}  // namespace worldkeep::cli
