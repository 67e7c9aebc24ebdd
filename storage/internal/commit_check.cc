#include "worldkeep/storage/internal/commit_check.h"

#include <set>

#include "worldkeep/chunks/internal/apply_edit.h"
#include "worldkeep/chunks/internal/model_form.h"
#include "worldkeep/chunks/internal/names.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/inspect.h"
#include "worldkeep/storage/internal/definitions.h"

namespace worldkeep {
namespace {

using Faults = std::vector<Definitions::Fault>;

absl::StatusOr<Faults> CheckContent(const Write& write, const Definitions& definitions) {
  if (write.records.empty()) return Faults();
  WK_ASSIGN_OR_RETURN(Content content, UnpackObject(write.address.kind, write.records));
  if (write.address.is_resource()) return Faults();
  auto& holder = std::get<Document>(content);
  if (holder.Find("Components") != nullptr && holder.Get<Document>("Components") == nullptr) {
    return Invalid("Components: expected a document");
  }
  if (write.address.kind == ObjectKind::kColumn) {
    WK_RETURN_IF_ERROR(CheckDocument(holder));  // joined, it nests deeper than any one record
    WK_RETURN_IF_ERROR(CheckModelForms(holder));
  }
  return write.imported || write.restores ? Faults()
                                          : definitions.FindFaults(write.address.kind, holder);
}

// A component that is already stored, in any object of the commit, may stay or move: a game keeps
// what it cannot read, and must still be able to save.
absl::Status CheckNoneIsNew(const Moment& moment, const std::vector<Write>& writes,
                            const Faults& faults) {
  if (faults.empty()) return absl::OkStatus();
  std::set<uint64_t> stored;
  const auto hash = [](const Definitions::Fault& fault) {
    return ContentHash(Document{fault.component});
  };
  for (const Write& write : writes) {
    if (write.address.is_resource()) continue;
    absl::StatusOr<Content> content = moment.Read(write.address).Unpack();
    if (!content.ok()) continue;
    for (const auto& fault :
         moment.definitions->FindFaults(write.address.kind, std::get<Document>(*content))) {
      stored.insert(hash(fault));
    }
  }
  for (const auto& fault : faults) {
    if (!stored.contains(hash(fault))) return fault.cause;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Record>> Rewrite(const Write& write, std::optional<Document> stored) {
  if (write.rewrite) {
    WK_ASSIGN_OR_RETURN(Content content, write.rewrite(std::move(stored)));
    return PackObject(write.address.kind, std::move(content));
  }
  if (!stored) return Conflict("is absent, so there is nothing to edit");
  WK_ASSIGN_OR_RETURN(Document column,
                      ApplyEdit(*std::move(stored), write.address.column, *write.edit));
  return PackObject(ObjectKind::kColumn, std::move(column));
}

absl::StatusOr<Revision> Resolve(const Moment& moment, Write& write) {
  const StoredObject object = moment.Read(write.address);
  std::optional<Document> stored;
  if (!absl::IsNotFound(object.status) && !Moment::IsStillToBeImported(object.status)) {
    WK_ASSIGN_OR_RETURN(Content content, object.Unpack());
    stored = std::get<Document>(std::move(content));
  }
  absl::StatusOr<std::vector<Record>> records = Rewrite(write, std::move(stored));
  WK_RETURN_IF_ERROR(At(write.address.ToString(), records.status()));
  write.records = *std::move(records);
  return object.revision;
}

}  // namespace

absl::Status CheckRequest(const CommitRequest& request) {
  WK_RETURN_IF_ERROR(CheckAuthor(request.author));
  if (request.lease == LeaseId{} ? !request.release.empty() : request.sequence == 0) {
    return Invalid("a release needs a lease, and a lease a sequence number from 1");
  }
  if (request.release.size() > kMaxLoadAddresses)
    return Invalid("more releases than the limit of {}", kMaxLoadAddresses);
  for (const Address& target : request.release) WK_RETURN_IF_ERROR(CheckTarget(target));
  CommitSize size;
  std::set<Address> seen;
  for (const Write& write : request.writes) {
    WK_RETURN_IF_ERROR(CheckAddress(write.address));
    const auto fault = [&write](const char* what) {
      return Invalid("{}: {}", write.address.ToString(), what);
    };
    if (!seen.insert(write.address).second) return fault("is written twice in one commit");
    if (write.imported && write.imported->save == 0) return fault("its import mark names no save");
    if (write.edit && write.address.kind != ObjectKind::kColumn)
      return fault("only a column takes an edit");
    size.Add(write);
  }
  return size.Check();
}

absl::StatusOr<std::vector<std::optional<Revision>>> PrepareWrites(const Moment& moment,
                                                                   std::vector<Write>& writes) {
  std::vector<std::optional<Revision>> bases(writes.size());
  CommitSize size;
  Faults faults;
  for (size_t i = 0; i < writes.size(); ++i) {
    Write& write = writes[i];
    if (write.edit || write.rewrite) {
      WK_ASSIGN_OR_RETURN(bases[i], Resolve(moment, write));
    }
    size.Add(write);
    WK_RETURN_IF_ERROR(size.Check());
    absl::StatusOr<Faults> found = CheckContent(write, *moment.definitions);
    if (!found.ok()) return At(write.address.ToString(), found.status());
    for (auto& [component, cause] : *found)
      faults.push_back({std::move(component), At(write.address.ToString(), cause)});
  }
  WK_RETURN_IF_ERROR(CheckNoneIsNew(moment, writes, faults));
  return bases;
}

}  // namespace worldkeep
