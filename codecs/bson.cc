#include "worldkeep/codecs/bson.h"

#include <bson/bson.h>

#include <algorithm>
#include <optional>

#include "codecs/inspect.h"
#include "util/byte_io.h"
#include "util/errors.h"
#include "util/overloaded.h"
#include "util/text.h"

namespace worldkeep {
namespace {

const uint8_t* Unsigned(std::string_view bytes) {
  return reinterpret_cast<const uint8_t*>(bytes.data());
}

// A document of one element.
std::string Frame(std::string_view key, const Foreign& raw) {
  std::string bson;
  PutLittle(bson, static_cast<uint32_t>(key.size() + raw.content.size() + 7));
  PutLittle(bson, raw.bson_type);
  return bson.append(key).append(1, '\0').append(raw.content.view()).append(1, '\0');
}

bool KeysAreText(const Document& document) {
  return std::ranges::all_of(document.fields(), [](const Field& f) { return IsUtf8(f.key); });
}

std::optional<Array> TakeArray(Document document) {
  Array array;
  array.reserve(document.fields().size());
  for (Field& field : document.fields()) {
    if (field.key != std::to_string(array.size())) return std::nullopt;
    array.push_back(std::move(field.value));
  }
  return array;
}

absl::StatusOr<Document> ReadDocument(std::string_view bson, int depth);

// `raw` is the value's bytes, which `iter` has checked to be of its type's length.
absl::StatusOr<Value> ReadValue(const bson_iter_t& iter, std::string_view raw, int depth) {
  const bson_type_t type = bson_iter_type(&iter);
  switch (type) {
    case BSON_TYPE_NULL:
      return Value();
    case BSON_TYPE_BOOL:
      return Value(bson_iter_bool(&iter));
    case BSON_TYPE_INT32:
      return Value(bson_iter_int32(&iter));
    case BSON_TYPE_INT64:
      return Value(bson_iter_int64(&iter));
    case BSON_TYPE_DOUBLE:
      return Value(bson_iter_double(&iter));
    case BSON_TYPE_UTF8:
      if (const auto text = raw.substr(4, raw.size() - 5); IsUtf8(text)) {
        return Value(std::string(text));
      }
      break;
    case BSON_TYPE_BINARY: {
      const std::string_view content = raw.substr(5);
      if (raw[4] == BSON_SUBTYPE_BINARY) return Value(Bytes(std::string(content)));
      if (raw[4] == BSON_SUBTYPE_UUID && content.size() == 16) {
        return Value(Uuid::FromBytes(content));
      }
      break;
    }
    case BSON_TYPE_DOCUMENT:
    case BSON_TYPE_ARRAY: {
      WK_ASSIGN_OR_RETURN(Document document, ReadDocument(raw, depth + 1));
      if (type == BSON_TYPE_DOCUMENT) {
        if (KeysAreText(document)) return Value(std::move(document));
      } else if (auto array = TakeArray(std::move(document))) {
        return Value(*std::move(array));
      }
      break;
    }
    default:
      break;
  }
  return Value(Foreign{static_cast<uint8_t>(type), Bytes(std::string(raw))});
}

absl::StatusOr<Document> ReadDocument(std::string_view bson, int depth) {
  if (depth > kMaxNesting) return Invalid("nested deeper than the limit of {}", kMaxNesting);
  bson_iter_t iter;
  if (bson.size() < 5 || LoadLittle<uint32_t>(bson.data()) != bson.size() ||
      !bson_iter_init_from_data(&iter, Unsigned(bson), bson.size())) {
    return Invalid("not BSON: a document's stated length is not its {} bytes", bson.size());
  }
  Document document;
  size_t end = 4;
  while (bson_iter_next(&iter) && iter.next_off < bson.size()) {
    std::string key = bson_iter_key(&iter);
    const size_t start = end + key.size() + 2;
    end = iter.next_off;
    auto value = ReadValue(iter, bson.substr(start, end - start), depth);
    if (!value.ok()) return AtKey(Printable(key), value.status());
    document.Append(std::move(key), *std::move(value));
  }
  if (end + 1 != bson.size()) return Invalid("not BSON: a broken element at byte {}", end);
  return document;
}

bool WriteFields(const Document& document, bson_t* out);

bool WriteValue(const std::string& name, const Value& value, bson_t* out) {
  const char* key = name.c_str();
  const auto binary = [&](bson_subtype_t subtype, std::string_view bytes) {
    return bson_append_binary(out, key, -1, subtype, Unsigned(bytes.empty() ? "" : bytes),
                              bytes.size());
  };
  return std::visit(
      Overloaded{[&](Value::Null) { return bson_append_null(out, key, -1); },
                 [&](bool flag) { return bson_append_bool(out, key, -1, flag); },
                 [&](int32_t number) { return bson_append_int32(out, key, -1, number); },
                 [&](int64_t number) { return bson_append_int64(out, key, -1, number); },
                 [&](double number) { return bson_append_double(out, key, -1, number); },
                 [&](const std::string& text) {
                   return bson_append_utf8(out, key, -1, text.data(),
                                           static_cast<int>(text.size()));
                 },
                 [&](const Bytes& bytes) { return binary(BSON_SUBTYPE_BINARY, bytes.view()); },
                 [&](const Uuid& uuid) { return binary(BSON_SUBTYPE_UUID, uuid.ToBytes()); },
                 [&](const Array& array) {
                   bson_t child;
                   bool ok = bson_append_array_begin(out, key, -1, &child);
                   for (size_t i = 0; ok && i < array.size(); ++i) {
                     ok = WriteValue(std::to_string(i), array[i], &child);
                   }
                   return ok && bson_append_array_end(out, &child);
                 },
                 [&](const Document& document) {
                   bson_t child;
                   return bson_append_document_begin(out, key, -1, &child) &&
                          WriteFields(document, &child) && bson_append_document_end(out, &child);
                 },
                 [&](const Foreign& raw) {
                   const std::string framed = Frame(name, raw);
                   bson_t element;
                   return bson_init_static(&element, Unsigned(framed), framed.size()) &&
                          bson_concat(out, &element);
                 }},
      value.variant());
}

bool WriteFields(const Document& document, bson_t* out) {
  return std::ranges::all_of(document.fields(),
                             [&](const Field& f) { return WriteValue(f.key, f.value, out); });
}

}  // namespace

absl::StatusOr<Document> FromBson(std::string_view bson) {
  WK_ASSIGN_OR_RETURN(Document document, ReadDocument(bson, 1));
  if (!KeysAreText(document)) return Invalid("not BSON: a key is not UTF-8");
  return document;
}

absl::StatusOr<std::string> ToBson(const Document& document) {
  WK_RETURN_IF_ERROR(CheckDocument(document));
  // About its size, so that it is not copied again and again as it grows.
  bson_t& out = *bson_sized_new(std::min<size_t>(UnpackedSize(document), INT32_MAX / 2));
  absl::StatusOr<std::string> result = Invalid("too large for BSON, which holds 2 GiB");
  if (WriteFields(document, &out)) {
    result = std::string(reinterpret_cast<const char*>(bson_get_data(&out)), out.len);
  }
  bson_destroy(&out);
  return result;
}

absl::StatusOr<Value> FromBsonValue(const Foreign& raw) {
  WK_ASSIGN_OR_RETURN(Document document, ReadDocument(Frame("value", raw), 0));
  if (document.fields().size() != 1) return Invalid("not one BSON value");
  return std::move(document.fields().front().value);
}

absl::StatusOr<Foreign> ToBsonValue(const Value& value) {
  const absl::StatusOr<std::string> bson = ToBson({{"", value}});
  WK_RETURN_IF_ERROR(bson.status());
  const std::string_view element = std::string_view(*bson).substr(4, bson->size() - 5);
  return Foreign{static_cast<uint8_t>(element[0]), Bytes(std::string(element.substr(2)))};
}

}  // namespace worldkeep
