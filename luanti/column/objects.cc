#include "luanti/column/objects.h"

#include <algorithm>
#include <cmath>

#include "chunks/column_access.h"
#include "codecs/inspect.h"
#include "luanti/column/text.h"
#include "util/errors.h"

namespace worldkeep::luanti {
namespace {

constexpr uint8_t kOfAMod = 7;
constexpr double kStepsInNode = 10'000;

using Place = std::array<int32_t, 3>;  // in those steps

// The game rounds to the nearest node.
MapPos BlockAtPlace(Place place) {
  const auto block = [](int32_t steps) {
    return static_cast<int32_t>(std::lround(steps / kStepsInNode)) >> 4;
  };
  return {block(place[0]), block(place[1]), block(place[2])};
}

absl::StatusOr<Place> PlaceOf(const Value& entity) {
  const auto* holder = entity.As<Document>();
  // Nothing is changed.
  const auto at = holder == nullptr ? std::nullopt : PositionOf(const_cast<Document&>(*holder));
  if (!at) return Invalid("an object of Luanti needs a position");
  Place place{};
  size_t axis = 0;
  for (const double each : {at->x, at->y, at->z}) {
    const double steps = std::round(each * kStepsInNode);
    if (std::isnan(steps) || steps < INT32_MIN || steps > INT32_MAX)
      return Invalid("an object lies beyond Luanti's limits");
    place[axis++] = static_cast<int32_t>(steps);
  }
  return place;
}

// Returns its id, if it has one.
std::optional<Uuid> ReadData(uint8_t type, std::string_view data, Document& object) {
  constexpr size_t kVersionAt = 16;  // after its velocity and yaw
  constexpr size_t kIdAt = kVersionAt + 9;
  ByteReader in(data);
  const bool known = type == kOfAMod && in.Big<uint8_t>() == 1;
  const std::string_view name = in.Take(in.Big<uint16_t>());
  const std::string_view state = in.Take(in.Big<uint32_t>());
  const auto health = in.Big<uint16_t>();
  if (!known || !in.ok()) {
    object = {{"Type", type}, {"Data", TextOf(data)}};
    return std::nullopt;
  }
  const std::string_view rest = in.rest();
  const bool has_id = rest.size() == kIdAt + sizeof(Uuid) && rest[kVersionAt] == 2;
  object = {{"Name", TextOf(name)},
            {"State", TextOf(state)},
            {"Health", health},
            {"Motion", TextOf(has_id ? rest.substr(0, kIdAt) : rest)}};
  if (!has_id) return std::nullopt;
  object.Append("HasId", true);
  return Uuid::FromBytes(rest.substr(kIdAt));
}

std::string DataOf(const Fields& object, Uuid id) {
  constexpr size_t kStill = 16;
  if (object.Find("Type") != nullptr) return object.Text("Data");
  const std::string name = object.Text("Name");
  const std::string state = object.Text("State");
  std::string data(1, 1);
  PutBig<uint16_t>(data, name.size());
  data += name;
  PutBig<uint32_t>(data, state.size());
  data += state;
  PutBig(data, static_cast<uint16_t>(object.Number("Health", 0, UINT16_MAX, 1)));
  data += object.Find("Motion") == nullptr ? std::string(kStill, '\0') : object.Text("Motion");
  return object.Find("HasId") == nullptr ? data : data + id.ToBytes();
}

Fields ComponentsIn(const Value& entity, absl::Status& fault) {
  return {Fields(&entity, "an entity", fault).Find("Components"), "Components", fault};
}

}  // namespace

absl::StatusOr<Array> ReadObjects(ByteReader& in, MapPos block) {
  if (const auto version = in.Big<uint8_t>(); version != 0)
    return Invalid("its objects are of version {}", version);
  Array entities;
  std::map<uint64_t, uint64_t> twins;
  for (int left = in.Big<uint16_t>(); left > 0 && in.ok(); --left) {
    const auto type = in.Big<uint8_t>();
    const Place place{in.Big<int32_t>(), in.Big<int32_t>(), in.Big<int32_t>()};
    Document object;
    std::optional<Uuid> id = ReadData(type, in.Take(in.Big<uint16_t>()), object);
    if (const MapPos usual = BlockAtPlace(place); usual != block) {
      object.Append(
          "BlockOffset",
          Document{{"X", block.x - usual.x}, {"Y", block.y - usual.y}, {"Z", block.z - usual.z}});
    }
    const Value position = Document{{"X", place[0] / kStepsInNode},
                                    {"Y", place[1] / kStepsInNode},
                                    {"Z", place[2] / kStepsInNode}};
    if (!id) {
      const uint64_t content = ContentHash(Array{object, position});
      id = Uuid{content, ContentHash(position) + twins[content]++};
    }
    entities.emplace_back(
        Document{{"Components", Document{{"StaticObject", std::move(object)},
                                         {"Transform", Document{{"Position", position}}},
                                         {"UUID", Document{{"UUID", *id}}}}}});
  }
  return entities;
}

absl::Status WriteObjects(const Array& entities, std::string& out) {
  if (entities.size() > UINT16_MAX) return Invalid("a map block holds at most 65,535 objects");
  absl::Status fault;
  PutBig<uint8_t>(out, 0);
  PutBig<uint16_t>(out, entities.size());
  for (const Value& entity : entities) {
    const Fields components = ComponentsIn(entity, fault);
    components.Only({"StaticObject", "Transform", "UUID"});
    const Fields object = components.Inner("StaticObject");
    object.Only({"Type", "Data", "Name", "State", "Health", "Motion", "HasId", "BlockOffset"});
    if (object.Find("Type") == nullptr && object.Find("Name") == nullptr)
      object.Fail("Name", "an object of Luanti needs it");
    const Value* id = components.Inner("UUID").Find("UUID");
    const std::string data =
        DataOf(object, id == nullptr || id->As<Uuid>() == nullptr ? Uuid() : *id->As<Uuid>());
    if (data.size() > UINT16_MAX) object.Fail("State", "an object has at most 65,535 bytes");
    WK_ASSIGN_OR_RETURN(const Place place, PlaceOf(entity));
    PutBig(out, static_cast<uint8_t>(object.Number("Type", 0, UINT8_MAX, kOfAMod)));
    for (const int32_t steps : place) PutBig(out, steps);
    PutBig<uint16_t>(out, data.size());
    out += data;
  }
  return fault;
}

absl::StatusOr<MapPos> HomeOf(const Value& entity, ColumnPos column) {
  constexpr int kFarthest = 1 << 16;
  WK_ASSIGN_OR_RETURN(const Place place, PlaceOf(entity));
  absl::Status fault;
  const Fields offset = ComponentsIn(entity, fault).Inner("StaticObject").Inner("BlockOffset");
  const auto by = [&offset](const char* axis) {
    return static_cast<int32_t>(offset.Number(axis, -kFarthest, kFarthest));
  };
  const MapPos usual = BlockAtPlace(place);
  const MapPos home{std::clamp(usual.x + by("X"), 2 * column.x, 2 * column.x + 1),
                    usual.y + by("Y"),
                    std::clamp(usual.z + by("Z"), 2 * column.z, 2 * column.z + 1)};
  WK_RETURN_IF_ERROR(fault);
  return home;
}

}  // namespace worldkeep::luanti
