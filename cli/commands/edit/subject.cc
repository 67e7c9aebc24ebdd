#include "cli/commands/edit/subject.h"

#include <fmt/ranges.h>

#include "chunks/column_access.h"
#include "chunks/unread.h"
#include "cli/output/forms.h"
#include "cli/suggest.h"
#include "records/partial_unpack.h"
#include "util/errors.h"

namespace worldkeep::cli {
namespace {

// An export makes a file of each resource, beside those of the columns and the players.
absl::StatusOr<Address> CheckRoomFor(RecordReader& reader, const Address& resource) {
  const auto clashes = [&resource](const std::string& other) {
    return other.starts_with(resource.name + '/') || resource.name.starts_with(other + '/');
  };
  bool exists = false;
  std::string clash;
  for (const char* taken :
       resource.in_world() ? std::vector{"chunks"} : std::vector{"players", "worlds"}) {
    if (resource.name == taken || clashes(taken)) clash = taken;
  }
  WK_RETURN_IF_ERROR(reader.ListAll({resource.kind, resource.owner}, [&](const Listing& listing) {
    for (const ListedObject& each : listing.objects) {
      exists = exists || each.address.name == resource.name;
      if (clashes(each.address.name)) clash = each.address.name;
    }
    return absl::OkStatus();
  }));
  if (exists || clash.empty()) return resource;
  return FailedPrecondition("{} could not be exported beside \"{}\"", resource.ToString(), clash);
}

absl::StatusOr<Address> FindResource(const ReadSession& session, const SubjectFlags& flags) {
  WK_RETURN_IF_ERROR(CheckGroup(session.universe(), flags.group));
  std::vector<Address> candidates;
  if (!flags.group) {
    const absl::StatusOr<WorldInfo> world =
        flags.world ? session.world() : ChooseWorld(session.universe(), {});
    if (world.ok()) candidates.push_back(Address::WorldResource(world->name, flags.name));
  }
  if (!flags.world) {
    for (const std::string& group :
         flags.group ? std::vector{*flags.group} : session.universe().groups)
      candidates.push_back(Address::GroupResource(flags.name, group));
  }
  // A new one needs to be told whose it is.
  if (flags.world || flags.group) return CheckRoomFor(session.reader(), candidates.at(0));
  std::vector<Address> found;
  std::vector<std::string> names;
  for (const Address& candidate : candidates) {
    WK_RETURN_IF_ERROR(
        session.reader().ListAll({candidate.kind, candidate.owner}, [&](const Listing& listing) {
          for (const ListedObject& each : listing.objects) {
            if (names.emplace_back(each.address.name) == flags.name) found.push_back(candidate);
          }
          return absl::OkStatus();
        }));
  }
  if (found.size() == 1) return found.front();
  if (found.empty())
    return FailedPrecondition("there is no resource \"{}\"{}; to make one, give --world or --group",
                              flags.name, DidYouMean(flags.name, names));
  return FailedPrecondition("there are several resources \"{}\"; give --world or --group",
                            flags.name);
}

absl::StatusOr<Address> FindEntity(const ReadSession& session, const SubjectFlags& flags) {
  std::vector<std::string> places;
  std::vector<std::string> unread;
  Address found;
  WK_RETURN_IF_ERROR(session.reader().LoadAll(
      {ObjectKind::kColumn, session.world().name, flags.area}, unread,
      [&](const StoredObject& stored) {
        absl::StatusOr<Content> column = UnpackWithout(stored, nullptr);
        if (!column.ok()) unread.push_back(MessageOf(column.status()));
        if (!column.ok()) return absl::OkStatus();
        const absl::Status read =
            RefuseUnread(UnreadPartsOf(std::get<Document>(*column), kEntities));
        if (!read.ok()) unread.push_back(MessageOf(At(stored.address.ToString(), read)));
        ForEachHolder(stored.address, std::get<Document>(*column), [&](const HolderLocation& spot) {
          if (spot.kind != HolderLocation::Kind::kEntity || spot.nested ||
              UuidOf(spot.holder) != flags.uuid)
            return;
          found = stored.address;
          places.push_back(PlaceOf(found));
        });
        return absl::OkStatus();
      }));
  if (places.size() == 1) return found;
  const std::string uuid = flags.uuid->ToString();
  if (std::ranges::adjacent_find(places) != places.end())
    return FailedPrecondition(
        "several entities of one column have the UUID {}, so it names none; see {}", uuid,
        fmt::join(places, " and "));
  if (!places.empty())
    return FailedPrecondition("several entities have the UUID {}, in {}; choose one with --area",
                              uuid, fmt::join(places, " and "));
  if (!unread.empty())
    return DataLoss("entity {} is not in what can be read; {}", uuid, unread.front());
  return FailedPrecondition("world \"{}\" has no entity {}{}", session.world().name, uuid,
                            flags.area ? " in that area" : "");
}

}  // namespace

absl::StatusOr<Subject> Subject::Find(const ReadSession& session, const SubjectFlags& flags) {
  const EditKind kind = flags.kind;
  if (kind == EditKind::kBlockEntity) {
    const int32_t section = SectionOf(flags.position).y;
    if (section < kMinSectionY || section > kMaxSectionY)
      return Invalid("y {} is outside the limits", flags.position.y);
    return Subject{
        kind, Address::Column(session.world().name, ColumnOf(flags.position)), {}, flags.position};
  }
  WK_ASSIGN_OR_RETURN(Address address, kind == EditKind::kPlayer
                                           ? ChoosePlayer(session.reader(), flags.name, flags.group)
                                       : kind == EditKind::kResource ? FindResource(session, flags)
                                                                     : FindEntity(session, flags));
  return Subject{kind, std::move(address), flags.uuid.value_or(Uuid())};
}

absl::StatusOr<Document*> Subject::In(Document& object) const {
  if (address.kind != ObjectKind::kColumn) return &object;
  if (kind == EditKind::kBlockEntity) {
    const int32_t y = SectionOf(block).y;
    WK_RETURN_IF_ERROR(At(ToString(), RefuseUnread(UnreadPartsOf(object, kBlockEntities, {y, y}))));
    Document* all = BlockEntitiesOf(object);
    return all == nullptr
               ? nullptr
               : all->Get<Document>(std::to_string(IndexBlockInColumn(block.x, block.y, block.z)));
  }
  std::vector<Document*> found;
  ForEachHolder(address, object, [&](const HolderLocation& spot) {
    if (spot.kind == HolderLocation::Kind::kEntity && !spot.nested && UuidOf(spot.holder) == entity)
      found.push_back(&spot.holder);
  });
  if (found.size() > 1)
    return FailedPrecondition("{}: several entities have that UUID", ToString());
  return found.empty() ? nullptr : found.front();
}

absl::StatusOr<Document> Subject::Load(RecordReader& reader) const {
  WK_ASSIGN_OR_RETURN(const StoredObject stored, reader.LoadOne(address));
  WK_ASSIGN_OR_RETURN(Content content, stored.Unpack());
  auto* object = std::get_if<Document>(&content);
  if (object == nullptr)
    return FailedPrecondition("{} is a file that is not JSON; `export` writes it out", ToString());
  WK_ASSIGN_OR_RETURN(Document * found, In(*object));
  if (found == nullptr) return NotFound("{}: is absent", ToString());
  return std::move(*found);
}

std::string Subject::ToString() const {
  if (kind == EditKind::kEntity)
    return fmt::format("world \"{}\", entity {}", address.owner, entity.ToString());
  if (kind == EditKind::kBlockEntity)
    return fmt::format("world \"{}\", block entity at {} {} {}", address.owner, block.x, block.y,
                       block.z);
  return address.ToString();
}

}  // namespace worldkeep::cli
