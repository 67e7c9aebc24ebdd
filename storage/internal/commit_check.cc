#include "worldkeep/storage/internal/commit_check.h"

#include <set>

#include "worldkeep/chunks/internal/model_form.h"
#include "worldkeep/chunks/internal/names.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/inspect.h"

namespace worldkeep {
namespace {

absl::Status CheckContent(const Write& write) {
  if (write.imported && write.imported->save == 0) return Invalid("its import mark names no save");
  if (write.records.empty()) return absl::OkStatus();
  WK_ASSIGN_OR_RETURN(Content content, UnpackObject(write.address.kind, write.records));
  if (write.address.is_resource()) return absl::OkStatus();
  auto& holder = std::get<Document>(content);
  if (holder.Find("Components") != nullptr && holder.Get<Document>("Components") == nullptr) {
    return Invalid("Components: expected a document");
  }
  if (write.address.kind != ObjectKind::kColumn) return absl::OkStatus();
  WK_RETURN_IF_ERROR(CheckDocument(holder));  // joined, it nests deeper than any one record
  return CheckModelForms(holder);
}

}  // namespace

absl::Status CheckCommit(const CommitRequest& request) {
  CommitSize size;
  std::set<Address> seen;
  for (const Write& write : request.writes) {
    WK_RETURN_IF_ERROR(CheckAddress(write.address));
    if (!seen.insert(write.address).second) {
      return Invalid("{}: is written twice in one commit", write.address.ToString());
    }
    size.Add(write);
  }
  WK_RETURN_IF_ERROR(size.Check());
  for (const Write& write : request.writes) {
    WK_RETURN_IF_ERROR(At(write.address.ToString(), CheckContent(write)));
  }
  return absl::OkStatus();
}

}  // namespace worldkeep
