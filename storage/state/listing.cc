#include "storage/state/listing.h"

#include <set>
#include <span>

#include "util/errors.h"

namespace worldkeep {
namespace {

// With the longest names, a page still fits in one gRPC message.
constexpr size_t kKeysPerPage = 2048;
constexpr size_t kVersionSuffixBytes = sizeof(uint64_t);
// After this many keys of one object it is quicker to seek to the next.
constexpr int kRepeatsScanned = 4;

// Gathers the listing keys that any layer has or had a head for, and then reads each head.
class Lister {
 public:
  Lister(const UniverseState& state, const ListRequest& request, const Owner& owner)
      : state_(state), request_(request), owner_(owner) {
    if (request.kind == ObjectKind::kColumn) area_ = request.area;
  }

  absl::StatusOr<Listing> Run() {
    WK_RETURN_IF_ERROR(GatherLayer(owner_.id, state_.past));
    for (const Layer& base : owner_.bases) WK_RETURN_IF_ERROR(GatherLayer(base.owner, true));
    std::vector<std::string> page(keys_.begin(), end_ ? keys_.lower_bound(*end_) : keys_.end());
    if (page.size() > kKeysPerPage) {
      end_ = page[kKeysPerPage];
      page.resize(kKeysPerPage);
    }
    for (size_t i = 0; i < page.size(); ++i) {
      if (i % UniverseState::kAhead == 0) ReadAhead(std::span(page).subspan(i));
      WK_RETURN_IF_ERROR(Add(page[i]));
    }
    listing_.next_page = end_.value_or("");
    return std::move(listing_);
  }

 private:
  absl::Status GatherLayer(OwnerId id, bool with_history) {
    const std::string objects = ObjectPrefix(request_.kind, id);
    std::string next = request_.page;
    absl::Status status = Gather(HeadKey(objects), 0, next);
    // Where a block of heads is damaged, the records still tell which objects there are.
    if (absl::IsDataLoss(status))
      status = Gather(std::string(kRecordSpace) + objects, kRecordSuffixBytes, next);
    if (with_history) {
      next = request_.page;
      status.Update(
          Gather(std::string(kVersionSpace) + HeadKey(objects), kVersionSuffixBytes, next));
    }
    if (!absl::IsDataLoss(status)) return status;
    AddGap("the listing ends early", status);
    return absl::OkStatus();
  }

  // Goes on from the listing key `next` until a page is full or the keys end.
  absl::Status Gather(const std::string& prefix, size_t suffix_bytes, std::string& next) {
    size_t visited = 0;
    for (bool seeks = true; std::exchange(seeks, false) && next < end_.value_or(next + '\0');) {
      int repeats = 0;
      WK_RETURN_IF_ERROR(state_.snapshot->Scan(
          prefix + next, end_ ? prefix + *end_ : KeyAfter(prefix),
          [&](std::string_view stored, auto) {
            const std::string key(
                stored.substr(prefix.size(), stored.size() - prefix.size() - suffix_bytes));
            // This sorts after the key with any suffix.
            const std::string beyond = key + std::string(suffix_bytes + 1, '\xff');
            if (key < next) {
              next = std::max(next, beyond);
              seeks = ++repeats == kRepeatsScanned;
              return !seeks;
            }
            repeats = 0;
            if (++visited > kKeysPerPage) {
              end_ = key;
              return false;
            }
            const ColumnPos at = AddressOfListingKey(request_.kind, key).column;
            if (area_ && !InRegionsOfArea(at)) {
              const std::optional<std::string> region = NextRegion(at);
              seeks = region.has_value();
              next = region.value_or(next);
              return false;
            }
            next = beyond;
            if (!area_ || area_->Contains(at)) keys_.insert(key);
            return true;
          }));
    }
    return absl::OkStatus();
  }

  bool InRegionsOfArea(ColumnPos at) const {
    const auto [min, max] = *area_;
    return Area{{min.x >> 5, min.z >> 5}, {max.x >> 5, max.z >> 5}}.Contains(
        {at.x >> 5, at.z >> 5});
  }

  // The first key of the next region that may lie inside the area, from one that does not.
  std::optional<std::string> NextRegion(ColumnPos at) const {
    const auto [min, max] = *area_;
    const auto row = [z = min.z](int32_t x) {
      return ListingKey(Address::Column({}, {x & ~31, z & ~31}));
    };
    if (at.x >> 5 < min.x >> 5) return row(min.x);
    if (at.x >> 5 > max.x >> 5) return std::nullopt;
    if (at.z >> 5 < min.z >> 5) return row(at.x);
    return at.x >> 5 == max.x >> 5 ? std::nullopt : std::optional(row(at.x + 32));
  }

  void ReadAhead(std::span<const std::string> keys) const {
    state_.snapshot->ReadAhead([&] {
      std::vector<std::string> heads;
      for (const std::string& key : keys.first(std::min(keys.size(), UniverseState::kAhead)))
        heads.push_back(HeadKey(ObjectPrefix(request_.kind, owner_.id) + key));
      return heads;
    });
  }

  absl::Status Add(const std::string& key) {
    ListedObject object{AddressOfListingKey(request_.kind, key)};
    object.address.owner = request_.owner;
    const auto read = state_.ReadHead(owner_, request_.kind, key);
    if (read.ok()) {
      const std::optional<Head>& head = *read;
      if (!head ||
          (head->deleted && !head->never_read() && !(request_.include_deleted && head->imported)))
        return absl::OkStatus();
      object.address.name = head->name;
      object.revision = {state_.universe.revision.epoch, std::max(head->revision, owner_.since)};
      object.stamp = {static_cast<uint32_t>(owner_.WriterOf(head->revision)), head->revision};
      object.imported = head->imported;
      object.edited = head->edited;
      object.deleted = head->deleted;
      object.unread = head->readability == Readability::kPartial;
      if (head->never_read())
        object = {.address = object.address, .imported = head->imported, .damaged = true};
    } else if (!absl::IsDataLoss(read.status())) {
      return read.status();
    } else if (object.address.is_resource()) {
      AddGap("a resource and its name are lost", read.status());
      return absl::OkStatus();
    } else {
      object.damaged = true;
    }
    listing_.objects.push_back(std::move(object));
    return absl::OkStatus();
  }

  void AddGap(std::string_view what, const absl::Status& cause) {
    const char* owner = InWorld(request_.kind) ? "world" : "group";
    listing_.gaps.push_back(
        fmt::format("{} \"{}\": {}: {}", owner, request_.owner, what, MessageOf(cause)));
  }

  const UniverseState& state_;
  const ListRequest& request_;
  const Owner& owner_;
  std::optional<Area> area_;
  std::set<std::string> keys_;
  std::optional<std::string> end_;  // of the page, if there is a further one
  Listing listing_;
};

}  // namespace

absl::StatusOr<Listing> ListObjects(const UniverseState& state, const ListRequest& request) {
  WK_ASSIGN_OR_RETURN(const Owner* owner, state.FindOwner(InWorld(request.kind), request.owner));
  if (owner == nullptr) return Listing();
  return Lister(state, request, *owner).Run();
}

}  // namespace worldkeep
