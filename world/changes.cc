#include "worldkeep/chunks/changes.h"

#include "records/record_store.h"
#include "util/overloaded.h"

namespace worldkeep {

Changes& Changes::Add(Change change) {
  changes_.push_back(std::move(change));
  request_id_ = Uuid::Random();
  return *this;
}

Changes& Changes::PutColumn(std::string world, ColumnPos position, Holder<ChunkStore> column,
                            Revision read) {
  return Add({Address::Column(std::move(world), position), read, std::move(column)});
}

Changes& Changes::EditColumn(std::string world, ColumnPos position, ColumnEdit edit,
                             Revision read) {
  return Add({Address::Column(std::move(world), position), read, std::move(edit)});
}

Changes& Changes::PutPlayer(Uuid uuid, Holder<EntityStore> player, Revision read,
                            std::string group) {
  return Add({Address::Player(uuid, std::move(group)), read, std::move(player)});
}

Changes& Changes::PutResource(Address address, Content content, Revision read) {
  return Add({std::move(address), read, std::move(content)});
}

Changes& Changes::Delete(Address address, Revision read) {
  return Add({std::move(address), read, {}});
}

Changes& Changes::MarkTouched() {
  if (!changes_.empty()) changes_.back().touched = true;
  request_id_ = Uuid::Random();
  return *this;
}

Changes& Changes::Release(Claim claim) {
  if (claim.target() != nullptr) releases_.push_back(std::move(claim));
  request_id_ = Uuid::Random();
  return *this;
}

absl::StatusOr<CommitRequest> Changes::Pack(const std::string& author) const {
  CommitRequest request{author, {}, request_id_};
  CommitSize size;
  for (const Change& change : changes_) {
    using Records = absl::StatusOr<std::vector<Record>>;
    const ObjectKind kind = change.address.kind;
    Write& write = request.writes.emplace_back(Write{change.address, change.read, {}});
    Records records = std::visit(
        Overloaded{[](std::monostate) -> Records { return std::vector<Record>(); },
                   [&write](const ColumnEdit& edit) -> Records {
                     write.edit = edit;
                     return std::vector<Record>();
                   },
                   [kind](const Content& content) { return PackObject(kind, content); },
                   [kind](const auto& holder) { return PackObject(kind, holder.Encode()); }},
        change.value);
    WK_RETURN_IF_ERROR(At(change.address.ToString(), records.status()));
    write.records = *std::move(records);
    write.edited = change.touched && !write.records.empty();
    size.Add(write);
    WK_RETURN_IF_ERROR(size.Check());  // early, so that no more than one commit's worth is packed
  }
  return request;
}

}  // namespace worldkeep
