#include "records/stored_object.h"

#include "records/record_documents.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

template <class Store>
absl::StatusOr<Holder<Store>> ToHolder(const StoredObject& object, const Registry<Store>& registry,
                                       ComponentType<Store, Revision> revision) {
  WK_ASSIGN_OR_RETURN(Content content, object.Unpack());
  auto holder = Holder<Store>::Decode(registry, std::get<Document>(std::move(content)));
  if (!holder.ok()) return At(object.address.ToString(), holder.status());
  holder->Put(revision, object.revision);
  return holder;
}

}  // namespace

absl::StatusOr<Content> StoredObject::Unpack() const {
  WK_RETURN_IF_ERROR(status);
  absl::StatusOr<Content> content = UnpackObject(address.kind, records);
  if (content.ok()) return content;
  return At(address.ToString(), AsStored(content.status()));
}

absl::StatusOr<Holder<ChunkStore>> StoredObject::ToColumn(const Schema& schema) const {
  return ToHolder(*this, schema.chunks(), schema.types().column_revision);
}

absl::StatusOr<Holder<EntityStore>> StoredObject::ToPlayer(const Schema& schema) const {
  return ToHolder(*this, schema.entities(), schema.types().player_revision);
}

uint64_t BytesOf(const StoredObject& object) {
  uint64_t bytes = 0;
  for (const Record& record : object.records) bytes += record.payload.size();
  return bytes;
}

}  // namespace worldkeep
