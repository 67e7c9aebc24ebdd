// Bugs for `worldkeep-stress` to catch. The linker puts these between the objects of a copy of the
// command, so no shipped code knows of them. WORLDKEEP_BUG chooses one.
#include <dlfcn.h>
#include <cstdlib>

#include "hytale/column/column_document.h"
#include "storage/streams/change_feed.h"
#include "storage/leases/leases.h"
#include "storage/load_cursor.h"

namespace worldkeep {
namespace {

// Whether that bug is chosen, and this is one call in so many.
bool Strikes(std::string_view bug, int one_in = 1) {
  static std::atomic<int> calls = 0;
  const char* chosen = std::getenv("WORLDKEEP_BUG");
  return chosen != nullptr && chosen == bug && ++calls % one_in == 0;
}

using Since = absl::StatusOr<std::optional<uint64_t>>;
using Earlier = absl::StatusOr<std::optional<Revision>>;
using Bases = absl::StatusOr<std::vector<std::optional<Revision>>>;

}  // namespace

// CMakeLists.txt gives the symbols.
#define WK_WRAP(symbol, Result, Name, ...)              \
  Result Real##Name(__VA_ARGS__) asm("__real_" symbol); \
  Result Name(__VA_ARGS__) asm("__wrap_" symbol);       \
  Result Name(__VA_ARGS__)

int SyncData(int descriptor) asm("fdatasync");
int SyncData(int descriptor) {
  return Strikes("no-sync")
             ? 0
             : reinterpret_cast<int (*)(int)>(dlsym(RTLD_NEXT, "fdatasync"))(descriptor);
}

WK_WRAP(WK_CHECK_WRITE, Since, CheckWrite, const Leases* leases, LeaseId lease,
        const Write& write) {
  if (Strikes("no-fence")) return lease == LeaseId{} ? std::nullopt : std::optional<uint64_t>(0);
  return RealCheckWrite(leases, lease, write);
}

WK_WRAP(WK_PUBLISH, void, Publish, ChangeFeed* feed, std::shared_ptr<const UniverseState> moment,
        const std::vector<ChangedColumn>& changed) {
  if (!changed.empty() && Strikes("stuck-commit", 15))
    std::this_thread::sleep_for(std::chrono::seconds(3));
  const bool skips = !changed.empty() && Strikes("skipped-event", 5);
  RealPublish(feed, std::move(moment), skips ? std::vector<ChangedColumn>() : changed);
}

WK_WRAP(WK_FIND_COMMIT, Earlier, FindCommit, const UniverseState* moment, Uuid id) {
  return RealFindCommit(moment, Strikes("forgotten-id") ? Uuid() : id);
}

WK_WRAP(WK_PREPARE, Bases, Prepare, const UniverseState& moment, CommitRequest& request) {
  if (request.writes.size() > 1 && Strikes("torn-commit", 3)) request.writes.pop_back();
  if (Strikes("leak")) {
    static std::mutex mutex;
    static std::vector<std::string> leaked;
    const std::lock_guard lock(mutex);
    leaked.emplace_back(size_t{4} << 20, 'x');
  }
  return RealPrepare(moment, request);
}

WK_WRAP(WK_NEXT, StoredObject, Next, LoadCursor* cursor) {
  StoredObject object = RealNext(cursor);
  return Strikes("read-as-absent", 31)
             ? StoredObject{object.address, absl::NotFoundError("is absent")}
             : object;
}

WK_WRAP(WK_TO_BSON, absl::StatusOr<std::string>, ToHytale, Document column) {
  if (Strikes("lossy-export")) column.Get<Document>("Components")->Remove("Bulk");
  return RealToHytale(std::move(column));
}

}  // namespace worldkeep
