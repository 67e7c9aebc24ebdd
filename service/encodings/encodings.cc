#include "service/encodings/encodings.h"

#include "chunks/column_access.h"
#include "hytale/column/column_document.h"
#include "service/encodings/plain_column.h"
#include "util/errors.h"
#include "util/fault_point.h"
#include "wire/live_wire.h"
#include "wire/plain_document.h"
#include "worldkeep/codecs/bson.h"

namespace worldkeep {
namespace {

constexpr size_t kMessageBytes = size_t{256} << 10;

absl::StatusOr<v1::Content> EncodeContent(ObjectKind kind, Content content, v1::Encoding encoding) {
  v1::Content out;
  if (const auto* file = std::get_if<Bytes>(&content)) {
    out.set_file(std::string(file->view()));
    return out;
  }
  auto& document = std::get<Document>(content);
  if (encoding == v1::ENCODING_HYTALE) {
    WK_ASSIGN_OR_RETURN(*out.mutable_bson(), kind == ObjectKind::kColumn
                                                 ? hytale::ColumnToBson(std::move(document))
                                                 : ToBson(document));
  } else if (kind == ObjectKind::kColumn) {
    WK_RETURN_IF_ERROR(ColumnToPlain(std::move(document), *out.mutable_column()));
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

absl::StatusOr<v1::Content> EncodePieces(Document column,
                                         const std::optional<hytale::ColumnPieces>& pieces,
                                         Heights heights, v1::Encoding encoding) {
  if (!pieces && heights == Heights())
    return EncodeContent(ObjectKind::kColumn, std::move(column), encoding);
  if (encoding == v1::ENCODING_HYTALE) {
    v1::Content out;
    WK_ASSIGN_OR_RETURN(*out.mutable_bson(),
                        hytale::PiecesToBson(std::move(column), pieces, heights));
    return out;
  }
  KeepSections(column, [&](int32_t y) {
    return heights.Contains(y) && (!pieces || pieces->sections.contains(y));
  });
  if (Document* components = ComponentsOf(column); components != nullptr && pieces) {
    std::erase_if(components->fields(),
                  [&](const Field& each) { return !pieces->components.contains(each.key); });
  }
  return EncodeContent(ObjectKind::kColumn, std::move(column), encoding);
}

}  // namespace

absl::Status CheckEncoding(v1::Encoding encoding) {
  if (encoding != v1::ENCODING_UNSPECIFIED && v1::Encoding_IsValid(encoding))
    return absl::OkStatus();
  return Invalid("choose an encoding: PACKED, PLAIN or HYTALE");
}

void EncodeObjects(LoadCursor& cursor, v1::Encoding encoding, v1::LoadResponse& out) {
  ToWire(cursor.revision(), *out.mutable_revision());
  for (size_t bytes = 0; bytes < kMessageBytes && !cursor.done();) {
    StoredObject object = cursor.Next();
    FaultPoint("send-object", &object);
    const ObjectKind kind = object.address.kind;
    std::optional<v1::Content> content;
    if (encoding != v1::ENCODING_PACKED && !object.records.empty())
      content = Convert(
          object, [&](Content each) { return EncodeContent(kind, std::move(each), encoding); });
    v1::LoadedObject& added = *out.add_objects();
    ToWire(std::move(object), added);
    if (content) *added.mutable_content() = *std::move(content);
    bytes += added.ByteSizeLong();
  }
}

void EncodeUpdate(ColumnUpdate update, v1::Encoding encoding, v1::WatchViewsResponse::Update& out) {
  if (encoding == v1::ENCODING_PACKED || !update.object.status.ok())
    return ToWire(std::move(update), out);
  const std::optional<hytale::ColumnPieces> pieces =
      update.partial ? PiecesOf(update.object.records) : std::nullopt;
  for (Record& kept : std::exchange(update.kept, {}))
    update.object.records.push_back(std::move(kept));
  std::optional<v1::Content> content = Convert(update.object, [&](Content column) {
    return EncodePieces(std::get<Document>(std::move(column)), pieces, update.heights, encoding);
  });
  update.partial = pieces && content;
  ToWire(std::move(update), out);
  if (content) *out.mutable_object()->mutable_content() = *std::move(content);
}

}  // namespace worldkeep
