#include "worldkeep/service/internal/encodings.h"

#include "worldkeep/chunks/schema.h"
#include "worldkeep/codecs/bson.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/hytale/column_document.h"
#include "worldkeep/proto/internal/wire.h"
#include "worldkeep/service/internal/plain_column.h"
#include "worldkeep/service/internal/plain_document.h"

namespace worldkeep {
namespace {

absl::Status EncodeContent(ObjectKind kind, Content content, v1::Encoding encoding,
                           v1::Content& out) {
  if (const auto* file = std::get_if<Bytes>(&content)) {
    out.set_file(std::string(file->view()));
    return absl::OkStatus();
  }
  auto& document = std::get<Document>(content);
  if (encoding == v1::ENCODING_HYTALE) {
    WK_ASSIGN_OR_RETURN(*out.mutable_bson(), kind == ObjectKind::kColumn
                                                 ? hytale::ColumnToBson(std::move(document))
                                                 : ToBson(document));
    return absl::OkStatus();
  }
  if (kind == ObjectKind::kColumn) return ColumnToPlain(std::move(document), *out.mutable_column());
  if (kind == ObjectKind::kPlayer) {
    HolderToPlain(document, *out.mutable_player());
  } else {
    FieldsToPlain(document, *out.mutable_document()->mutable_fields());
  }
  return absl::OkStatus();
}

// What a PLAIN write changes: the stored object, or `fresh` if it creates one.
absl::StatusOr<Document> BaseOf(const Write& write, RecordStore& store, Document fresh) {
  if (write.read == Revision()) return fresh;
  WK_ASSIGN_OR_RETURN(const StoredObject object, store.LoadOne(write.address));
  if (absl::IsNotFound(object.status)) return Conflict("is absent; name no revision to create it");
  WK_ASSIGN_OR_RETURN(Content content, object.Unpack());
  return std::get<Document>(std::move(content));
}

absl::StatusOr<Content> DecodeContent(const v1::Content& in, const Write& write,
                                      RecordStore& store) {
  const ObjectKind kind = write.address.kind;
  if (in.has_bson() && kind == ObjectKind::kColumn) {
    WK_ASSIGN_OR_RETURN(hytale::ConvertedColumn column, hytale::ColumnFromBson(in.bson()));
    return std::move(column.document);
  }
  if (in.has_bson()) return FromBson(in.bson());
  if (in.has_column() && kind == ObjectKind::kColumn) {
    WK_ASSIGN_OR_RETURN(Document column,
                        BaseOf(write, store, Schema::Default().NewColumn().Encode()));
    return EditColumn(std::move(column), in.column());
  }
  if (in.has_player() && kind == ObjectKind::kPlayer) {
    WK_ASSIGN_OR_RETURN(Document player, BaseOf(write, store, {{"Components", Document()}}));
    WK_RETURN_IF_ERROR(EditHolder(player, in.player()));
    return player;
  }
  if (in.has_document() && IsResource(kind)) return FieldsFromPlain(in.document().fields());
  if (in.has_file()) return Bytes(in.file());
  return Invalid("the write needs `remove`, or `put` with content that fits its address");
}

}  // namespace

void EncodeObject(StoredObject object, v1::Encoding encoding, v1::Object& out) {
  if (encoding == v1::ENCODING_PACKED || !object.status.ok()) return ToWire(std::move(object), out);
  absl::StatusOr<Content> content = object.Unpack();
  v1::Content encoded;
  object.status = content.status();
  if (content.ok()) {
    object.status = At(object.address.ToString(),
                       EncodeContent(object.address.kind, *std::move(content), encoding, encoded));
  }
  object.records.clear();
  ToWire(std::move(object), out);
  if (out.has_content()) *out.mutable_content() = std::move(encoded);
}

absl::StatusOr<Write> DecodeWrite(const v1::Write& in, RecordStore& store) {
  Write write;
  WK_ASSIGN_OR_RETURN(write.address, FromWire(in.address()));
  write.read = FromWire(in.read());
  if (in.has_imported()) write.imported = FromWire(in.imported());
  if (in.has_remove()) return write;
  const auto pack = [&]() -> absl::StatusOr<std::vector<Record>> {
    if (in.put().has_packed()) return FromWire(in.put().packed());
    WK_ASSIGN_OR_RETURN(Content content, DecodeContent(in.put(), write, store));
    return PackObject(write.address.kind, std::move(content));
  };
  absl::StatusOr<std::vector<Record>> records = pack();
  if (!records.ok()) return At(write.address.ToString(), records.status());
  write.records = *std::move(records);
  return write;
}

}  // namespace worldkeep
