#include "compare/scope_walk.h"

#include <algorithm>
#include <deque>

#include "util/errors.h"

namespace worldkeep {
namespace {

constexpr size_t kLoadedAtOnce = 32;

// A listing, an object at a time.
class Side {
 public:
  Side(RecordReader* reader, const ScopePart& part, std::vector<std::string>& gaps)
      : reader_(reader), request_(part.list), only_(part.only), gaps_(gaps) {
    request_.include_deleted = true;
    if (only_) request_.page = std::max(request_.page, ListingKey(*only_));
    if (only_ && only_->kind == ObjectKind::kColumn)
      request_.area = Area{only_->column, only_->column};
  }

  // The next object's key, or none at the end.
  absl::StatusOr<std::optional<std::string>> Peek() {
    while (objects_.empty() && reader_ != nullptr) {
      WK_ASSIGN_OR_RETURN(Listing listing, reader_->List(request_));
      gaps_.insert(gaps_.end(), listing.gaps.begin(), listing.gaps.end());
      for (ListedObject& object : listing.objects) {
        if (!only_ || object.address == *only_) objects_.push_back(std::move(object));
      }
      request_.page = listing.next_page;
      if (only_ || request_.page.empty()) reader_ = nullptr;
    }
    if (objects_.empty()) return std::nullopt;
    return ListingKey(objects_.front().address);
  }

  ListedObject Take() {
    ListedObject object = std::move(objects_.front());
    objects_.pop_front();
    return object;
  }

 private:
  RecordReader* reader_;
  ListRequest request_;
  std::optional<Address> only_;
  std::vector<std::string>& gaps_;
  std::deque<ListedObject> objects_;
};

}  // namespace

std::vector<ScopePart> PartsOf(const Scope& scope, const std::vector<std::string>& worlds,
                               const std::vector<std::string>& groups) {
  std::vector<ScopePart> parts;
  for (const std::string& world : worlds) {
    parts.push_back({{ObjectKind::kColumn, world, scope.area}});
    if (!scope.area) parts.push_back({{ObjectKind::kWorldResource, world}});
  }
  for (const std::string& group : groups) {
    if (scope.player) {
      parts.push_back(ScopePart::Of(Address::Player(*scope.player, group)));
    } else {
      parts.push_back({{ObjectKind::kPlayer, group}});
      parts.push_back({{ObjectKind::kGroupResource, group}});
    }
  }
  const auto order = [](const ScopePart& part) {
    return std::tie(part.list.kind, part.list.owner);
  };
  std::ranges::sort(parts, {}, order);
  parts.erase(std::ranges::unique(parts, {}, order).begin(), parts.end());
  return parts;
}

bool ListedPair::unchanged() const {
  if (!was_there() || !is_there()) return was_there() == is_there();
  return !then->damaged && !now->damaged && then->revision == now->revision;
}

absl::Status ListPairs(RecordReader* then, RecordReader* now, const ScopePart& part,
                       std::vector<std::string>& gaps,
                       const std::function<absl::Status(const ListedPair&)>& visit) {
  Side first(then, part, gaps);
  Side second(now, part, gaps);
  while (true) {
    WK_ASSIGN_OR_RETURN(const auto a, first.Peek());
    WK_ASSIGN_OR_RETURN(const auto b, second.Peek());
    if (!a && !b) return absl::OkStatus();
    ListedPair pair;
    if (a && (!b || *a <= *b)) pair.then = first.Take();
    if (b && (!a || *b <= *a)) pair.now = second.Take();
    pair.address = (pair.then ? pair.then : pair.now)->address;
    WK_RETURN_IF_ERROR(visit(pair));
  }
}

RecordReader* IfItHas(RecordReader* reader, const UniverseInfo& universe, const ScopePart& part) {
  return InWorld(part.list.kind) && universe.FindWorld(part.list.owner) == nullptr ? nullptr
                                                                                   : reader;
}

absl::StatusOr<std::vector<StoredObject>> LoadOrAbsent(RecordReader* reader,
                                                       const std::vector<Address>& addresses) {
  if (reader != nullptr && !addresses.empty()) return reader->LoadEach(addresses);
  std::vector<StoredObject> objects;
  objects.reserve(addresses.size());
  for (const Address& address : addresses)
    objects.push_back({address, NotFound("{}: is absent", address.ToString())});
  return objects;
}

absl::Status LoadDiffering(
    RecordReader* then, RecordReader* now, const ScopePart& part, std::vector<std::string>& gaps,
    const std::function<absl::Status(const StoredObject& then, const StoredObject& now)>& visit) {
  std::vector<Address> addresses;
  const auto load = [&]() -> absl::Status {
    WK_ASSIGN_OR_RETURN(const auto old, LoadOrAbsent(then, addresses));
    WK_ASSIGN_OR_RETURN(const auto current, LoadOrAbsent(now, std::exchange(addresses, {})));
    for (size_t i = 0; i < old.size(); ++i) WK_RETURN_IF_ERROR(visit(old[i], current[i]));
    return absl::OkStatus();
  };
  WK_RETURN_IF_ERROR(ListPairs(then, now, part, gaps, [&](const ListedPair& pair) {
    if (!pair.unchanged()) addresses.push_back(pair.address);
    return addresses.size() < kLoadedAtOnce ? absl::OkStatus() : load();
  }));
  return load();
}

}  // namespace worldkeep
