#include "wire/plain_document.h"

#include <map>

#include "util/errors.h"
#include "util/overloaded.h"
#include "worldkeep/codecs/bson.h"

namespace worldkeep {
namespace {

constexpr const char* kComponents = "Components";

// Each level is three of protobuf's, whose parsers stop at 100.
constexpr int kDeepestPlain = 24;

void ValueToPlain(const Value& value, int depth, v1::Value& out);

void AddFields(const Document& document, int depth, PlainFields& out) {
  for (const Field& field : document.fields()) {
    v1::Field& added = *out.Add();
    added.set_key(field.key);
    ValueToPlain(field.value, depth + 1, *added.mutable_value());
  }
}

void ValueToPlain(const Value& value, int depth, v1::Value& out) {
  if (depth > kDeepestPlain && (value.As<Array>() != nullptr || value.As<Document>() != nullptr)) {
    if (const auto raw = ToBsonValue(value); raw.ok()) return ValueToPlain(*raw, depth, out);
  }
  std::visit(Overloaded{[&](Value::Null) {}, [&](bool flag) { out.set_bool_value(flag); },
                        [&](int32_t number) { out.set_int32_value(number); },
                        [&](int64_t number) { out.set_int64_value(number); },
                        [&](double number) { out.set_double_value(number); },
                        [&](const std::string& text) { out.set_string_value(text); },
                        [&](const Bytes& bytes) { out.set_bytes_value(std::string(bytes.view())); },
                        [&](const Uuid& uuid) { out.set_uuid_value(uuid.ToString()); },
                        [&](const Array& array) {
                          v1::Array& list = *out.mutable_array_value();
                          for (const Value& each : array) {
                            ValueToPlain(each, depth + 1, *list.add_values());
                          }
                        },
                        [&](const Document& document) {
                          AddFields(document, depth,
                                    *out.mutable_document_value()->mutable_fields());
                        },
                        [&](const Foreign& raw) {
                          out.mutable_bson_value()->set_type(raw.bson_type);
                          out.mutable_bson_value()->set_content(std::string(raw.content.view()));
                        }},
             value.variant());
}

absl::StatusOr<Value> ValueFromPlain(const v1::Value& in) {
  switch (in.kind_case()) {
    case v1::Value::kBoolValue:
      return Value(in.bool_value());
    case v1::Value::kInt32Value:
      return Value(in.int32_value());
    case v1::Value::kInt64Value:
      return Value(in.int64_value());
    case v1::Value::kDoubleValue:
      return Value(in.double_value());
    case v1::Value::kStringValue:
      return Value(in.string_value());
    case v1::Value::kBytesValue:
      return Value(Bytes(in.bytes_value()));
    case v1::Value::kUuidValue:
      return Uuid::Parse(in.uuid_value());
    case v1::Value::kArrayValue: {
      Array array;
      for (const v1::Value& each : in.array_value().values()) {
        absl::StatusOr<Value> element = ValueFromPlain(each);
        if (!element.ok()) return AtIndex(array.size(), element.status());
        array.push_back(*std::move(element));
      }
      return Value(std::move(array));
    }
    case v1::Value::kDocumentValue:
      return FieldsFromPlain(in.document_value().fields());
    case v1::Value::kBsonValue:
      if (in.bson_value().type() > UINT8_MAX) return Invalid("a BSON type is one byte");
      return FromBsonValue(
          {static_cast<uint8_t>(in.bson_value().type()), Bytes(in.bson_value().content())});
    default:
      return Value();
  }
}

// The nth field of a key in `changes` replaces the nth of that key in `document`.
void SetFields(Document& document, Document changes) {
  std::multimap<std::string, size_t> places;
  for (size_t i = 0; i < document.fields().size(); ++i) places.emplace(document.fields()[i].key, i);
  for (Field& field : changes.fields()) {
    const auto place = places.lower_bound(field.key);
    if (place == places.end() || place->first != field.key) {
      document.fields().push_back(std::move(field));
    } else {
      document.fields()[place->second] = std::move(field);
      places.erase(place);
    }
  }
}

}  // namespace

void FieldsToPlain(const Document& document, PlainFields& out) { AddFields(document, 0, out); }

absl::StatusOr<Document> FieldsFromPlain(const PlainFields& in) {
  Document document;
  for (const v1::Field& field : in) {
    absl::StatusOr<Value> value = ValueFromPlain(field.value());
    if (!value.ok()) return AtKey(field.key(), value.status());
    document.Append(field.key(), *std::move(value));
  }
  return document;
}

void HolderToPlain(const Document& holder, v1::Holder& out) {
  Document others;
  for (const Field& field : holder.fields()) {
    if (field.key != kComponents) others.fields().push_back(field);
  }
  FieldsToPlain(others, *out.mutable_other_fields());
  if (const auto* components = holder.Get<Document>(kComponents)) {
    FieldsToPlain(*components, *out.mutable_components());
  }
}

absl::Status EditComponents(Document& holder, const PlainFields& set, const PlainNames& remove) {
  absl::StatusOr<Document> changes = FieldsFromPlain(set);
  WK_RETURN_IF_ERROR(AtKey(kComponents, changes.status()));
  if (holder.Get<Document>(kComponents) == nullptr) {
    if (set.empty()) return absl::OkStatus();
    holder.Set(kComponents, Document());
  }
  Document& components = *holder.Get<Document>(kComponents);
  for (const std::string& name : remove) components.Remove(name);
  SetFields(components, *std::move(changes));
  return absl::OkStatus();
}

absl::Status EditHolder(Document& holder, const v1::Holder& edit) {
  WK_ASSIGN_OR_RETURN(Document others, FieldsFromPlain(edit.other_fields()));
  SetFields(holder, std::move(others));
  return EditComponents(holder, edit.components(), edit.remove_components());
}

absl::StatusOr<Document> HolderFromPlain(const v1::Holder& in) {
  Document holder = {{kComponents, Document()}};
  WK_RETURN_IF_ERROR(EditHolder(holder, in));
  return holder;
}

}  // namespace worldkeep
