#include "records/record_reader.h"

#include <xxhash.h>

#include <algorithm>
#include <numeric>

#include "absl/strings/match.h"
#include "chunks/names.h"
#include "records/view_calls.h"
#include "util/byte_io.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

absl::StatusOr<std::vector<Address>> NearestFirst(const AreaSelection& selection) {
  constexpr int64_t kMaxSide = 2 * kMaxViewRadius + 1;
  const auto [min, max] = selection.area;
  const int64_t width = int64_t{max.x} - min.x + 1;
  const int64_t depth = int64_t{max.z} - min.z + 1;
  if (width < 1 || depth < 1) return Invalid("the area's minimum lies beyond its maximum");
  if (width > kMaxSide || depth > kMaxSide) {
    return Invalid("an area of {} x {} columns is beyond the limit of {} a side (a radius of {})",
                   width, depth, kMaxSide, kMaxViewRadius);
  }
  const ColumnPos centre = selection.centre.value_or(
      ColumnPos{std::midpoint(min.x, max.x), std::midpoint(min.z, max.z)});
  std::vector<std::pair<double, ColumnPos>> columns;
  for (int32_t i = 0; i < width * depth; ++i) {
    const ColumnPos column{static_cast<int32_t>(min.x + i % width),
                           static_cast<int32_t>(min.z + i / width)};
    columns.emplace_back(SquareDistance(column, centre), column);
  }
  std::ranges::sort(columns);
  std::vector<Address> addresses;
  addresses.reserve(columns.size());
  for (const auto& each : columns)
    addresses.push_back(Address::Column(selection.world, each.second));
  return addresses;
}

// With its sign bit flipped, a number sorts by its big-endian bytes.
constexpr uint32_t kSignBit = 0x80000000;

}  // namespace

absl::StatusOr<std::vector<Address>> AddressesOf(Selection selection) {
  if (const auto* area = std::get_if<AreaSelection>(&selection)) {
    WK_RETURN_IF_ERROR(CheckName("world", area->world));
    return NearestFirst(*area);
  }
  auto& addresses = std::get<std::vector<Address>>(selection);
  if (addresses.size() <= kMaxLoadAddresses) return std::move(addresses);
  return Invalid("{} objects are beyond the limit of {} for a load", addresses.size(),
                 kMaxLoadAddresses);
}

std::string ListingKey(const Address& address) {
  if (address.kind == ObjectKind::kPlayer) return address.player.ToBytes();
  if (address.kind != ObjectKind::kColumn) {
    const XXH128_hash_t hash = XXH3_128bits(address.name.data(), address.name.size());
    return Uuid{hash.high64, hash.low64}.ToBytes();
  }
  std::string key;
  PutBig(key, static_cast<uint32_t>(address.column.x >> 5) ^ kSignBit);
  PutBig(key, static_cast<uint32_t>(address.column.z >> 5) ^ kSignBit);
  PutBig(key, static_cast<uint16_t>(IndexInMap(address.column.x, address.column.z)));
  return key;
}

Address AddressOfListingKey(ObjectKind kind, std::string_view key) {
  Address address{kind, {}};
  if (kind == ObjectKind::kPlayer && key.size() == sizeof(Uuid))
    address.player = Uuid::FromBytes(key);
  if (kind == ObjectKind::kColumn) {
    ByteReader reader(key);
    const auto coordinate = [&reader] {
      return static_cast<int32_t>(reader.Big<uint32_t>() ^ kSignBit);
    };
    const ColumnPos region{coordinate(), coordinate()};
    const BlockPos column =
        BlockInColumn(region, reader.Big<uint16_t>());  // regions are 32 wide too
    address.column = {column.x, column.z};
  }
  return address;
}

absl::StatusOr<std::vector<StoredObject>> RecordReader::LoadEach(std::vector<Address> addresses) {
  const size_t count = addresses.size();
  std::vector<StoredObject> objects;
  const Sink keep = [&objects](StoredObject object) {
    objects.push_back(std::move(object));
    return absl::OkStatus();
  };
  WK_RETURN_IF_ERROR(Load(std::move(addresses), {}, keep).status());
  if (objects.size() != count)
    return absl::InternalError("the load did not answer for each object");
  return objects;
}

const WorldInfo* UniverseInfo::FindWorld(std::string_view name) const {
  const auto found = std::ranges::lower_bound(worlds, name, {}, &WorldInfo::name);
  return found == worlds.end() || found->name != name ? nullptr : &*found;
}

std::string NameOfPlayer(const Document& player) {
  const auto* components = player.Get<Document>("Components");
  const Document* plate = components == nullptr ? nullptr : components->Get<Document>("Nameplate");
  const std::string* name = plate == nullptr ? nullptr : plate->Get<std::string>("Text");
  return name == nullptr ? "" : *name;
}

void FoundPlayers::Consider(const PlayerQuery& query, const StoredObject& player) {
  if (absl::IsNotFound(player.status) || players.size() == kMost) return;
  if (!Uuid::Parse(query.player).ok()) {
    const absl::StatusOr<Content> content = player.Unpack();
    if (!content.ok() && unread.empty()) unread = MessageOf(content.status());
    if (!content.ok() ||
        !absl::EqualsIgnoreCase(NameOfPlayer(std::get<Document>(*content)), query.player))
      return;
  }
  players.push_back(player.address);
}

absl::StatusOr<FoundPlayers> RecordReader::FindPlayers(const PlayerQuery& query) {
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, Describe());
  const absl::StatusOr<Uuid> uuid = Uuid::Parse(query.player);
  FoundPlayers found;
  std::vector<std::string> gaps;
  const Sink consider = [&](const StoredObject& player) {
    found.Consider(query, player);
    return absl::OkStatus();
  };
  for (const std::string& group :
       query.group.empty() ? universe.groups : std::vector{query.group}) {
    WK_RETURN_IF_ERROR(uuid.ok()
                           ? Load(std::vector{Address::Player(*uuid, group)}, {}, consider).status()
                           : LoadAll({ObjectKind::kPlayer, group}, gaps, consider));
  }
  if (found.unread.empty() && !gaps.empty()) found.unread = gaps.front();
  return found;
}

absl::StatusOr<StoredObject> RecordReader::LoadOne(const Address& address,
                                                   const std::stop_token& stop) {
  absl::StatusOr<StoredObject> result = absl::InternalError("the load gave no answer");
  const Sink keep = [&result](StoredObject object) {
    result = std::move(object);
    return absl::OkStatus();
  };
  WK_RETURN_IF_ERROR(Load(std::vector{address}, stop, keep).status());
  return result;
}

absl::Status RecordReader::ListAll(ListRequest request,
                                   const std::function<absl::Status(Listing)>& visit) {
  do {
    WK_ASSIGN_OR_RETURN(Listing listing, List(request));
    request.page = listing.next_page;
    WK_RETURN_IF_ERROR(visit(std::move(listing)));
  } while (!request.page.empty());
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> RecordReader::Count(ListRequest request) {
  uint64_t count = 0;
  WK_RETURN_IF_ERROR(ListAll(std::move(request), [&count](const Listing& listing) {
    count += listing.objects.size();
    return absl::OkStatus();
  }));
  return count;
}

absl::Status RecordReader::LoadAll(ListRequest request, std::vector<std::string>& gaps,
                                   const Sink& sink) {
  const Sink unless_absent = [&sink](StoredObject object) {
    return absl::IsNotFound(object.status) ? absl::OkStatus() : sink(std::move(object));
  };
  return ListAll(std::move(request), [&](const Listing& listing) {
    gaps.insert(gaps.end(), listing.gaps.begin(), listing.gaps.end());
    std::vector<Address> addresses(listing.objects.size());
    std::ranges::transform(listing.objects, addresses.begin(), &ListedObject::address);
    return Load(std::move(addresses), {}, unless_absent).status();
  });
}

}  // namespace worldkeep
