#include "worldkeep/storage/internal/listing.h"

#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

// With the longest names, a page still fits in one gRPC message.
constexpr int kKeysPerPage = 2048;

class Lister {
 public:
  Lister(const Moment& moment, const ListRequest& request, OwnerId owner)
      : moment_(moment),
        request_(request),
        owner_(owner),
        prefix_(ObjectPrefix(request.kind, owner)),
        next_(prefix_ + request.page),
        end_(KeyAfter(prefix_)) {
    if (request.kind == ObjectKind::kColumn) area_ = request.area;
  }

  absl::StatusOr<Listing> Run() {
    bool heads_readable = true;
    while (next_ < end_ && visited_ < kKeysPerPage) {
      const absl::Status status = heads_readable ? ScanHeads() : FindNextByRecords();
      if (status.ok()) continue;
      if (!absl::IsDataLoss(status)) return status;
      if (!std::exchange(heads_readable, false)) {
        AddGap("the listing ends early", status);
        next_ = end_;
      }
    }
    if (next_ < end_) listing_.next_page = next_.substr(prefix_.size());
    return std::move(listing_);
  }

 private:
  // Goes on until the page is full, the keys end, or it is worth seeking past other regions.
  absl::Status ScanHeads() {
    bool stopped = false;
    WK_RETURN_IF_ERROR(moment_.snapshot->Scan(
        HeadKey(next_), HeadKey(end_), [&](std::string_view key, std::string_view value) {
          const std::string_view object_key = key.substr(kHeadSpace.size());
          const bool in_reach = Advance(object_key);
          if (in_reach) {
            const auto envelope = Unseal(key, std::string(value));
            Add(object_key, envelope.ok() ? Head::Decode(*envelope) : envelope.status());
          }
          stopped = !in_reach || visited_ == kKeysPerPage;
          return !stopped;
        }));
    if (!stopped) next_ = end_;
    return absl::OkStatus();
  }

  // Where a block of heads is damaged, the records still tell which objects there are.
  absl::Status FindNextByRecords() {
    const std::string space(kRecordSpace);
    std::string object_key;
    WK_RETURN_IF_ERROR(
        moment_.snapshot->Scan(space + next_, space + end_, [&](std::string_view key, auto) {
          object_key = key.substr(space.size(), key.size() - space.size() - kRecordSuffixBytes);
          return false;
        }));
    if (object_key.empty()) {
      next_ = end_;
    } else if (Advance(object_key)) {
      const auto head = moment_.ReadHead(object_key);
      Add(object_key, head.ok() ? absl::StatusOr<Head>(head->value_or(Head())) : head.status());
    }
    return absl::OkStatus();
  }

  // Moves past a key. If its region lies outside the area, moves on to the next region that may
  // lie inside, and returns false.
  bool Advance(std::string_view object_key) {
    ++visited_;
    next_ = KeyAfter(object_key);
    if (!area_) return true;
    const auto [min, max] = *area_;
    const ColumnPos at = AddressOfKey(object_key).column;
    const auto skip_to = [&](int32_t x) {
      next_ = ObjectKey(Address::Column({}, {x & ~31, min.z & ~31}), owner_);
    };
    if (at.x >> 5 < min.x >> 5) {
      skip_to(min.x);
    } else if (at.x >> 5 > max.x >> 5 || (at.x >> 5 == max.x >> 5 && at.z >> 5 > max.z >> 5)) {
      next_ = end_;
    } else if (at.z >> 5 < min.z >> 5) {
      skip_to(at.x);
    } else if (at.z >> 5 > max.z >> 5) {
      skip_to(at.x + 32);
    } else {
      return true;
    }
    return false;
  }

  void Add(std::string_view object_key, const absl::StatusOr<Head>& head) {
    ListedObject object{AddressOfKey(object_key)};
    object.address.owner = request_.owner;
    if (area_ && !area_->Contains(object.address.column)) return;
    if (head.ok()) {
      if (head->deleted && !request_.include_deleted) return;
      object.address.name = head->name;
      object.revision = {moment_.universe.revision.epoch, head->revision};
      object.imported = head->imported;
      object.edited = head->edited;
      object.deleted = head->deleted;
    } else if (object.address.is_resource()) {
      return AddGap("a resource and its name are lost", head.status());
    } else {
      object.damaged = true;
    }
    listing_.objects.push_back(std::move(object));
  }

  void AddGap(std::string_view what, const absl::Status& cause) {
    const char* owner = InWorld(request_.kind) ? "world" : "group";
    listing_.gaps.push_back(
        fmt::format("{} \"{}\": {}: {}", owner, request_.owner, what, MessageOf(cause)));
  }

  const Moment& moment_;
  const ListRequest& request_;
  OwnerId owner_;
  std::optional<Area> area_;
  std::string prefix_;
  std::string next_;  // these two are object keys
  std::string end_;
  int visited_ = 0;
  Listing listing_;
};

}  // namespace

absl::StatusOr<Listing> ListObjects(const Moment& moment, const ListRequest& request) {
  WK_ASSIGN_OR_RETURN(const Owner* owner, moment.FindOwner(InWorld(request.kind), request.owner));
  if (owner == nullptr) return Listing();
  return Lister(moment, request, owner->id).Run();
}

}  // namespace worldkeep
