#include "service/encodings/encodings.h"

#include "chunks/column_access.h"
#include "codecs/inspect.h"
#include "hytale/column/column_document.h"
#include "records/record_documents.h"
#include "service/encodings/column_changes.h"
#include "service/encodings/plain_column.h"
#include "util/compression.h"
#include "util/errors.h"
#include "util/fault_point.h"
#include "wire/live_wire.h"
#include "wire/plain_document.h"
#include "worldkeep/codecs/bson.h"

namespace worldkeep {
namespace {

constexpr size_t kMessageBytes = size_t{256} << 10;
// A message ends after so much has been unpacked for it, however well that compresses.
constexpr size_t kMessageUnpackedBytes = size_t{4} << 20;
constexpr int kWireLevel = 1;

void SetBson(std::string bson, const Form& form, v1::Content& out) {
  if (form.encoding == v1::ENCODING_HYTALE) return out.set_bson(std::move(bson));
  out.set_bson_zstd(Compress({bson}, kWireLevel));
}

// With `pieces`, it has only those.
absl::StatusOr<v1::Content> EncodeColumn(Document column, const Form& form,
                                         const std::optional<hytale::ColumnPieces>& pieces) {
  v1::Content out;
  const bool whole = !pieces && form.is_whole();
  if (form.is_hytale()) {
    WK_ASSIGN_OR_RETURN(std::string bson,
                        whole ? hytale::ColumnToBson(std::move(column))
                              : hytale::PiecesToBson(std::move(column), pieces, form.heights));
    SetBson(std::move(bson), form, out);
    return out;
  }
  if (!whole) {
    KeepSections(column, [&](int32_t y) {
      return form.Needs({RecordKind::kSection, y}) && (!pieces || pieces->sections.contains(y));
    });
  }
  if (Document* components = ComponentsOf(column)) {
    std::erase_if(components->fields(), [&](const Field& each) {
      return (pieces && !pieces->components.contains(each.key)) ||
             (each.key == "EnvironmentChunk" && !form.Needs({RecordKind::kEnvironment}));
    });
  }
  WK_RETURN_IF_ERROR(ColumnToPlain(std::move(column), form, *out.mutable_column()));
  if (form.encoding == v1::ENCODING_COMPACT)
    out.set_compact(Compress({out.column().SerializeAsString()}, kWireLevel));
  return out;
}

absl::StatusOr<v1::Content> EncodeContent(ObjectKind kind, Content content, const Form& form) {
  v1::Content out;
  if (const auto* file = std::get_if<Bytes>(&content)) {
    out.set_file(std::string(file->view()));
    return out;
  }
  auto& document = std::get<Document>(content);
  if (kind == ObjectKind::kColumn) return EncodeColumn(std::move(document), form, std::nullopt);
  if (form.is_hytale()) {
    WK_ASSIGN_OR_RETURN(std::string bson, ToBson(document));
    SetBson(std::move(bson), form, out);
  } else if (kind == ObjectKind::kPlayer) {
    HolderToPlain(document, *out.mutable_player());
  } else {
    FieldsToPlain(document, *out.mutable_document()->mutable_fields());
  }
  return out;
}

// Unpacks the object and drops its records. A failure becomes its status, and gives no content.
std::optional<v1::Content> Convert(StoredObject& object,
                                   absl::FunctionRef<absl::StatusOr<v1::Content>(Content)> encode) {
  absl::StatusOr<Content> content = object.Unpack();
  object.records.clear();
  object.status = content.status();
  if (!content.ok()) return std::nullopt;
  absl::StatusOr<v1::Content> encoded = encode(*std::move(content));
  object.status = At(object.address.ToString(), encoded.status());
  return encoded.ok() ? std::optional(*std::move(encoded)) : std::nullopt;
}

// The bytes of a column in a compressed encoding, which has to be one of the two.
std::string& FrameOf(v1::Content& content, v1::Encoding encoding) {
  return encoding == v1::ENCODING_COMPACT ? *content.mutable_compact()
                                          : *content.mutable_bson_zstd();
}

// As Convert. A compressed column is small and slow to make, so it is cached. `unpacked` grows by
// what had to be unpacked.
std::optional<v1::Content> EncodeOrRecall(const LoadCursor& cursor, StoredObject& object,
                                          const Form& form, size_t& unpacked) {
  const ObjectKind kind = object.address.kind;
  const bool cached =
      kind == ObjectKind::kColumn && object.status.ok() && form.is_whole() &&
      (form.encoding == v1::ENCODING_COMPACT || form.encoding == v1::ENCODING_HYTALE_ZSTD);
  std::optional<v1::Content> content;
  if (auto frame = cached ? cursor.FindEncoded(object, form.encoding) : std::nullopt) {
    object.records.clear();
    FrameOf(content.emplace(), form.encoding) = *std::move(frame);
    return content;
  }
  size_t size = kMessageUnpackedBytes;  // if it fails, there is no telling
  content = Convert(object, [&](Content each) {
    const auto* file = std::get_if<Bytes>(&each);
    size = file != nullptr ? file->size() : UnpackedSize(std::get<Document>(each));
    return EncodeContent(kind, std::move(each), form);
  });
  unpacked += size;
  if (cached && content)
    cursor.KeepEncoded(object, form.encoding, FrameOf(*content, form.encoding));
  return content;
}

// Those of a column that some of its records stand for. None if they could be any.
std::optional<hytale::ColumnPieces> PiecesOf(const std::vector<Record>& records) {
  hytale::ColumnPieces pieces;
  for (const auto& [id, payload] : records) {
    if (id.kind == RecordKind::kSection || id.kind == RecordKind::kTicking) {
      pieces.sections.insert(id.section);
      pieces.components.insert("ChunkColumn");
    } else if (id.kind == RecordKind::kSurface) {
      pieces.components.insert("BlockChunk");
    } else if (id.kind == RecordKind::kEnvironment) {
      pieces.components.insert("EnvironmentChunk");
    } else if (id.kind == RecordKind::kBlockEntities) {
      pieces.block_entities.insert(id.section);
      pieces.components.insert("BlockComponentChunk");
    } else if (id.kind == RecordKind::kEntities) {
      pieces.components.insert("EntityChunk");
    } else {
      return std::nullopt;
    }
  }
  return pieces;
}

// Unless the encoding is PACKED.
void EncodeUnpacked(ColumnUpdate update, const Form& form, v1::WatchViewsResponse::Update& out) {
  const std::optional<hytale::ColumnPieces> pieces =
      update.partial ? PiecesOf(update.object.records) : std::nullopt;
  for (Record& kept : std::exchange(update.kept, {}))
    update.object.records.push_back(std::move(kept));
  std::optional<v1::Content> content = Convert(update.object, [&](Content column) {
    return EncodeColumn(std::get<Document>(std::move(column)), form, pieces);
  });
  update.partial = pieces && content;
  ToWire(std::move(update), out);
  if (content) *out.mutable_object()->mutable_content() = *std::move(content);
}

}  // namespace

void EncodeObjects(LoadCursor& cursor, const Form& form, v1::LoadResponse& out) {
  ToWire(cursor.revision(), *out.mutable_revision());
  for (size_t bytes = 0, unpacked = 0;
       bytes < kMessageBytes && unpacked < kMessageUnpackedBytes && !cursor.done();) {
    StoredObject object = cursor.Next([&form](RecordId id) { return form.Needs(id); });
    FaultPoint("send-object", &object);
    const ObjectKind kind = object.address.kind;
    std::optional<v1::Content> content;
    if (form.encoding != v1::ENCODING_PACKED && !object.records.empty())
      content = EncodeOrRecall(cursor, object, form, unpacked);
    v1::LoadedObject& added = *out.add_objects();
    ToWire(std::move(object), added);
    if (content) *added.mutable_content() = *std::move(content);
    if (kind == ObjectKind::kColumn && added.has_content() && !form.is_whole())
      added.mutable_content()->set_incomplete(true);
    bytes += added.ByteSizeLong();
  }
}

void EncodeUpdate(ColumnUpdate update, v1::Encoding encoding, v1::WatchViewsResponse::Update& out) {
  const Form form{encoding, update.heights};
  if (std::optional<v1::ColumnChanges> changes = ChangesOf(update, form)) {
    ToWire(ColumnUpdate{{update.object.address, {}, update.object.revision}, update.heights, true},
           out);
    *out.mutable_changes() = *std::move(changes);
    return;
  }
  if (encoding == v1::ENCODING_PACKED || !update.object.status.ok()) {
    ToWire(std::move(update), out);
  } else {
    EncodeUnpacked(std::move(update), form, out);
  }
  if (out.object().has_content() && (out.partial() || !form.is_whole()))
    out.mutable_object()->mutable_content()->set_incomplete(true);
}

}  // namespace worldkeep
