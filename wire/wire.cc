#include "wire/wire.h"

#include "absl/synchronization/mutex.h"
#include "util/errors.h"
#include "util/text.h"
#include "wire/plain_document.h"

namespace worldkeep {
namespace {

// Valid UTF-8, and short enough for gRPC's metadata. A long path loses its middle, not its cause.
std::string WireText(const std::string& text) {
  constexpr size_t kHalf = 700;
  if (text.size() <= 2 * kHalf) return Printable(text);
  return Printable(text.substr(0, kHalf) + "..." + text.substr(text.size() - kHalf));
}

std::string GroupOrDefault(const std::string& group) {
  return group.empty() ? kDefaultGroup : group;
}

}  // namespace

void ToWire(ColumnPos column, v1::Position& out) {
  out.set_x(column.x);
  out.set_z(column.z);
}

ColumnPos FromWire(const v1::Position& in) { return {in.x(), in.z()}; }

void ToWire(const Area& area, v1::Area& out) {
  ToWire(area.min, *out.mutable_min());
  ToWire(area.max, *out.mutable_max());
}

Area FromWire(const v1::Area& in) { return {FromWire(in.min()), FromWire(in.max())}; }

void ToWire(const absl::Status& status, v1::LoadedObject::Failure& out) {
  out.set_code(status.raw_code());
  out.set_message(WireText(MessageOf(status)));
}

absl::Status FromWire(const v1::LoadedObject::Failure& in) {
  return FromWire(
      grpc::Status(in.code() == 0 ? grpc::UNKNOWN : grpc::StatusCode(in.code()), in.message()));
}

void ToWire(const std::vector<Address>& addresses, WireAddresses& out) {
  for (const Address& address : addresses) ToWire(address, *out.Add());
}

absl::StatusOr<std::vector<Address>> FromWire(const WireAddresses& in) {
  std::vector<Address> addresses;
  for (const v1::Address& address : in) {
    WK_ASSIGN_OR_RETURN(addresses.emplace_back(), FromWire(address));
  }
  return addresses;
}

void PrepareGrpc() {
  // Debian 13's abseil sees a deadlock inside gRPC that is not there, and aborts.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

grpc::Status ToWire(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), WireText(MessageOf(status))};
}

absl::Status FromWire(const grpc::Status& status) {
  // No call of ours fails so. If a proxy does, that must not pass for an absent object.
  if (status.error_code() == grpc::NOT_FOUND) return absl::UnknownError(status.error_message());
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

void ToWire(Revision revision, v1::Revision& out) {
  out.set_epoch(revision.epoch);
  out.set_number(revision.number);
}

Revision FromWire(const v1::Revision& in) { return {in.epoch(), in.number()}; }

void ToWire(const Address& address, v1::Address& out) {
  switch (address.kind) {
    case ObjectKind::kColumn:
      out.mutable_column()->set_world(address.owner);
      out.mutable_column()->set_x(address.column.x);
      out.mutable_column()->set_z(address.column.z);
      break;
    case ObjectKind::kWorld:
      out.set_world(address.owner);
      break;
    case ObjectKind::kPlayer:
      out.mutable_player()->set_group(address.owner);
      out.mutable_player()->set_uuid(address.player.ToString());
      break;
    case ObjectKind::kWorldResource:
      out.mutable_world_resource()->set_world(address.owner);
      out.mutable_world_resource()->set_name(address.name);
      break;
    case ObjectKind::kGroupResource:
      out.mutable_group_resource()->set_group(address.owner);
      out.mutable_group_resource()->set_name(address.name);
      break;
  }
}

absl::StatusOr<Address> FromWire(const v1::Address& in) {
  switch (in.kind_case()) {
    case v1::Address::kColumn:
      return Address::Column(in.column().world(), {in.column().x(), in.column().z()});
    case v1::Address::kPlayer: {
      WK_ASSIGN_OR_RETURN(const Uuid uuid, Uuid::Parse(in.player().uuid()));
      return Address::Player(uuid, GroupOrDefault(in.player().group()));
    }
    case v1::Address::kWorld:
      return Address::World(in.world());
    case v1::Address::kWorldResource:
      return Address::WorldResource(in.world_resource().world(), in.world_resource().name());
    case v1::Address::kGroupResource:
      return Address::GroupResource(in.group_resource().name(),
                                    GroupOrDefault(in.group_resource().group()));
    default:
      return Invalid("an address names no column, player or resource");
  }
}

void ToWire(const Selection& selection, v1::LoadRequest& out) {
  if (const auto* area = std::get_if<AreaSelection>(&selection)) {
    out.mutable_area()->set_world(area->world);
    ToWire(area->area, *out.mutable_area()->mutable_area());
    if (area->centre) ToWire(*area->centre, *out.mutable_area()->mutable_centre());
    return;
  }
  ToWire(std::get<std::vector<Address>>(selection), *out.mutable_addresses());
}

absl::StatusOr<Selection> FromWire(const v1::LoadRequest& in) {
  if (in.has_area()) {
    if (!in.addresses().empty()) return Invalid("give addresses or an area, not both");
    if (!in.area().has_area()) return Invalid("area: give its corners; List finds all of a world");
    AreaSelection area{in.area().world(), FromWire(in.area().area())};
    if (in.area().has_centre()) area.centre = FromWire(in.area().centre());
    return area;
  }
  return FromWire(in.addresses());
}

void ToWire(std::vector<Record> records, v1::Records& out) {
  for (Record& record : records) {
    v1::Records::Record& each = *out.add_records();
    each.set_kind(static_cast<v1::Records::Kind>(record.id.kind));
    each.set_section(record.id.section);
    each.set_part(record.id.part);
    each.set_payload(std::move(record.payload));
  }
}

absl::StatusOr<std::vector<Record>> FromWire(v1::Records in) {
  std::vector<Record> records;
  records.reserve(in.records_size());
  for (v1::Records::Record& each : *in.mutable_records()) {
    if (!std::in_range<uint8_t>(int{each.kind()}) || each.part() > UINT16_MAX) {
      return Invalid("a record's kind or part is out of range");
    }
    const RecordId id{static_cast<RecordKind>(each.kind()), each.section(),
                      static_cast<uint16_t>(each.part())};
    records.push_back({id, std::move(*each.mutable_payload())});
  }
  if (records.empty()) return Invalid("there are no records");
  return records;
}

void ToWire(StoredObject object, v1::LoadedObject& out) {
  ToWire(object.address, *out.mutable_address());
  if (object.revision != Revision()) ToWire(object.revision, *out.mutable_revision());
  if (object.status.ok()) {
    if (!object.records.empty())
      ToWire(std::move(object.records), *out.mutable_content()->mutable_packed());
  } else if (absl::IsNotFound(object.status)) {
    out.mutable_absent();
  } else if (absl::IsAborted(object.status)) {
    ToWire(object.status, *out.mutable_claimed());
  } else {
    ToWire(object.status,
           absl::IsDataLoss(object.status) ? *out.mutable_damaged() : *out.mutable_failed());
  }
}

absl::StatusOr<StoredObject> FromWire(v1::LoadedObject in) {
  StoredObject object;
  WK_ASSIGN_OR_RETURN(object.address, FromWire(in.address()));
  object.revision = FromWire(in.revision());
  if (in.has_content()) {
    WK_ASSIGN_OR_RETURN(object.records,
                        FromWire(std::move(*in.mutable_content()->mutable_packed())));
  } else if (in.has_absent()) {
    object.status = NotFound("{}: is absent", object.address.ToString());
  } else if (in.outcome_case() != v1::LoadedObject::OUTCOME_NOT_SET) {
    object.status = FromWire(in.has_damaged()   ? in.damaged()
                             : in.has_claimed() ? in.claimed()
                                                : in.failed());
  }
  return object;
}

void ToWire(ImportMark mark, v1::ImportMark& out) {
  out.set_save(mark.save);
  out.set_content(mark.content);
}

ImportMark FromWire(const v1::ImportMark& in) { return {in.save(), in.content()}; }

void ToWire(const ListRequest& request, v1::ListRequest& out) {
  if (request.kind == ObjectKind::kColumn) out.set_columns_of_world(request.owner);
  if (request.kind == ObjectKind::kPlayer) out.set_players_of_group(request.owner);
  if (request.kind == ObjectKind::kWorldResource) out.set_resources_of_world(request.owner);
  if (request.kind == ObjectKind::kGroupResource) out.set_resources_of_group(request.owner);
  if (request.area) ToWire(*request.area, *out.mutable_area());
  out.set_page(request.page);
  out.set_include_deleted(request.include_deleted);
}

absl::StatusOr<ListRequest> FromWire(const v1::ListRequest& in) {
  ListRequest request;
  if (in.has_columns_of_world()) {
    request = {ObjectKind::kColumn, in.columns_of_world()};
  } else if (in.has_players_of_group()) {
    request = {ObjectKind::kPlayer, GroupOrDefault(in.players_of_group())};
  } else if (in.has_resources_of_world()) {
    request = {ObjectKind::kWorldResource, in.resources_of_world()};
  } else if (in.has_resources_of_group()) {
    request = {ObjectKind::kGroupResource, GroupOrDefault(in.resources_of_group())};
  } else {
    return Invalid("say what to list: columns, players or resources");
  }
  if (in.has_area()) request.area = FromWire(in.area());
  request.page = in.page();
  request.include_deleted = in.include_deleted();
  return request;
}

void ToWire(const Listing& listing, v1::ListResponse& out) {
  for (const ListedObject& object : listing.objects) {
    v1::ListResponse::Entry& entry = *out.add_entries();
    ToWire(object.address, *entry.mutable_address());
    if (!object.damaged) ToWire(object.revision, *entry.mutable_revision());
    if (object.imported) ToWire(*object.imported, *entry.mutable_imported());
    entry.set_edited(object.edited);
    entry.set_deleted(object.deleted);
    entry.set_damaged(object.damaged);
    entry.set_unread(object.unread);
    entry.set_written_in(object.stamp.owner);
    entry.set_written_revision_number(object.stamp.revision);
  }
  for (const std::string& gap : listing.gaps) out.add_gaps(WireText(gap));
  out.set_next_page(listing.next_page);
}

absl::StatusOr<Listing> FromWire(const v1::ListResponse& in) {
  Listing listing{{}, {in.gaps().begin(), in.gaps().end()}, in.next_page()};
  for (const v1::ListResponse::Entry& entry : in.entries()) {
    ListedObject& object = listing.objects.emplace_back();
    WK_ASSIGN_OR_RETURN(object.address, FromWire(entry.address()));
    object.revision = FromWire(entry.revision());
    if (entry.has_imported()) object.imported = FromWire(entry.imported());
    object.edited = entry.edited();
    object.deleted = entry.deleted();
    object.damaged = entry.damaged();
    object.unread = entry.unread();
    object.stamp = {entry.written_in(), entry.written_revision_number()};
  }
  return listing;
}

void ToWire(const Grant& access, v1::Access& out) {
  out.mutable_worlds()->Assign(access.worlds.begin(), access.worlds.end());
  out.mutable_groups()->Assign(access.groups.begin(), access.groups.end());
}

Grant FromWire(const v1::Access& in) {
  return {{in.worlds().begin(), in.worlds().end()}, {in.groups().begin(), in.groups().end()}};
}

void ToWire(const PublishedComponent& component, v1::PublishRequest::Component& out) {
  out.set_game(component.game);
  out.set_of_chunks(component.of_chunks);
  out.set_name(component.name);
  if (component.access.limited()) ToWire(component.access, *out.mutable_access());
  FieldsToPlain(component.definition, *out.mutable_definition()->mutable_fields());
}

absl::StatusOr<PublishedComponent> FromWire(const v1::PublishRequest::Component& in) {
  WK_ASSIGN_OR_RETURN(Document definition, FieldsFromPlain(in.definition().fields()));
  return PublishedComponent{in.game(), in.of_chunks(), in.name(), std::move(definition),
                            FromWire(in.access())};
}

}  // namespace worldkeep
