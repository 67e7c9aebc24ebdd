#include "worldkeep/chunks/internal/record_store.h"

#include <algorithm>

#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {

void CommitSize::Add(const Write& write) {
  records += std::max<size_t>(write.records.size(), 1);
  for (const Record& record : write.records) bytes += record.payload.size();
}

absl::Status CommitSize::Check() const {
  if (bytes > kMaxCommitBytes) {
    return Invalid("{} bytes are beyond the limit of {} MiB packed for a commit", bytes,
                   kMaxCommitBytes >> 20);
  }
  if (records > kMaxCommitRecords) {
    return Invalid("{} records are beyond the limit of {} for a commit", records,
                   kMaxCommitRecords);
  }
  return absl::OkStatus();
}

const WorldInfo* UniverseInfo::FindWorld(std::string_view name) const {
  const auto found = std::ranges::find(worlds, name, &WorldInfo::name);
  return found == worlds.end() ? nullptr : &*found;
}

absl::StatusOr<StoredObject> RecordStore::LoadOne(const Address& address,
                                                  const std::stop_token& stop) {
  absl::StatusOr<StoredObject> result = absl::InternalError("the load gave no answer");
  const Sink keep = [&result](StoredObject object) {
    result = std::move(object);
    return absl::OkStatus();
  };
  WK_RETURN_IF_ERROR(Load(std::vector{address}, stop, keep).status());
  return result;
}

absl::Status RecordStore::ListAll(ListRequest request,
                                  const std::function<absl::Status(Listing)>& visit) {
  do {
    WK_ASSIGN_OR_RETURN(Listing listing, List(request));
    request.page = listing.next_page;
    WK_RETURN_IF_ERROR(visit(std::move(listing)));
  } while (!request.page.empty());
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> RecordStore::Count(ListRequest request) {
  uint64_t count = 0;
  WK_RETURN_IF_ERROR(ListAll(std::move(request), [&count](const Listing& listing) {
    count += listing.objects.size();
    return absl::OkStatus();
  }));
  return count;
}

absl::Status RecordStore::LoadAll(ListRequest request, std::vector<std::string>& gaps,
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
