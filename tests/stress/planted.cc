// Bugs for `worldkeep-stress` to catch. This is linked into a copy of the command, where it
// replaces FaultPoint and fdatasync. WORLDKEEP_BUG chooses one.
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "storage/state/universe_state.h"
#include "util/fault_point.h"

namespace worldkeep {
namespace {

// Whether that bug is chosen, and this is one call in so many.
bool Strikes(std::string_view bug, int one_in = 1) {
  static std::atomic<int> calls = 0;
  const char* chosen = std::getenv("WORLDKEEP_BUG");
  return chosen != nullptr && chosen == bug && ++calls % one_in == 0;
}

using CheckedWrite = std::pair<LeaseId, absl::StatusOr<std::optional<uint64_t>>>;

void OnCheckWrite(CheckedWrite& checked) {
  auto& [lease, since] = checked;
  if (Strikes("no-fence")) since = lease == LeaseId{} ? std::nullopt : std::optional<uint64_t>(0);
}

void OnPublish(std::vector<ChangedColumn>& changed) {
  if (changed.empty()) return;
  if (Strikes("stuck-commit", 15)) std::this_thread::sleep_for(std::chrono::seconds(3));
  if (Strikes("skipped-event", 5)) changed.clear();
}

void OnFindCommit(Uuid& id) {
  if (Strikes("forgotten-id")) id = Uuid();
}

void OnPrepareWrites(CommitRequest& request) {
  if (request.writes.size() > 1 && Strikes("torn-commit", 3)) request.writes.pop_back();
  if (Strikes("leak")) {
    static std::mutex mutex;
    static std::vector<std::string> leaked;
    const std::lock_guard lock(mutex);
    leaked.emplace_back(size_t{4} << 20, 'x');
  }
}

void OnSendObject(StoredObject& object) {
  if (Strikes("read-as-absent", 31))
    object = StoredObject{object.address, absl::NotFoundError("is absent")};
}

void OnExportColumn(Document& column) {
  if (Strikes("lossy-export")) column.Get<Document>("Components")->Remove("Bulk");
}

}  // namespace

void FaultPoint(std::string_view name, void* subject) {
  if (name == "check-write") OnCheckWrite(*static_cast<CheckedWrite*>(subject));
  if (name == "publish") OnPublish(*static_cast<std::vector<ChangedColumn>*>(subject));
  if (name == "find-commit") OnFindCommit(*static_cast<Uuid*>(subject));
  if (name == "prepare-writes") OnPrepareWrites(*static_cast<CommitRequest*>(subject));
  if (name == "send-object") OnSendObject(*static_cast<StoredObject*>(subject));
  if (name == "export-column") OnExportColumn(*static_cast<Document*>(subject));
}

int SyncData(int descriptor) asm("fdatasync");
int SyncData(int descriptor) {
  return Strikes("no-sync")
             ? 0
             : reinterpret_cast<int (*)(int)>(dlsym(RTLD_NEXT, "fdatasync"))(descriptor);
}

}  // namespace worldkeep
