#include "codecs/data_codec.h"

#include <cmath>

#include "codecs/inspect.h"
#include "util/errors.h"
#include "util/text.h"
#include "worldkeep/codecs/builder_codec.h"
#include "worldkeep/codecs/vocabulary.h"

namespace worldkeep {
namespace {

// Takes keys out of a definition one by one, so that any left over is known to be a mistake.
class Keys {
 public:
  explicit Keys(Document document) : rest_(std::move(document)) {}

  // Leaves `target` as it is if the key is not there.
  template <class T>
  void Take(const char* key, T& target, const Codec<T>& codec = DefaultCodec<T>()) {
    if (const Value* value = rest_.Find(key)) {
      status_.Update(AtKey(key, codec.any().read(*value, &target)));
      rest_.Remove(key);
    }
  }

  absl::Status Finish() const {
    WK_RETURN_IF_ERROR(status_);
    if (rest_.empty()) return absl::OkStatus();
    return AtKey(rest_.fields()[0].key, Invalid("is not a key of a definition"));
  }

  const absl::Status& status() const { return status_; }

 private:
  Document rest_;
  absl::Status status_;
};

// Holds a T in its stored form. Null stands for a newly constructed one.
template <class T>
Codec<Value> AsValue(const Codec<T>& codec = DefaultCodec<T>()) {
  return {[codec](const Value& held) { return held.is_null() ? codec.Encode(T{}) : held; },
          [codec](const Value& value, Value& held) {
            T object{};
            WK_RETURN_IF_ERROR(codec.any().read(value, &object));
            held = codec.Encode(object);
            return absl::OkStatus();
          },
          codec.any().upgrade, codec.status(), codec.shape()};
}

absl::StatusOr<Codec<Value>> TakeEnum(Keys& keys) {
  std::vector<std::string> choices;
  keys.Take("Choices", choices);
  WK_RETURN_IF_ERROR(keys.status());
  if (choices.empty()) return Invalid("Choices: an Enum needs at least one");
  std::vector<std::pair<size_t, std::string>> names;
  names.reserve(choices.size());
  for (std::string& choice : choices) names.emplace_back(names.size(), std::move(choice));
  return AsValue(EnumOf(names));
}

absl::StatusOr<Codec<Document>> TakeStruct(Keys& keys);

absl::StatusOr<Codec<Value>> TakeType(Keys& keys) {
  std::string type;
  keys.Take("Type", type);
  if (type == "Any") {
    return Codec<Value>([](const Value& held) { return held; },
                        [](const Value& value, Value& held) {
                          held = value;
                          return absl::OkStatus();
                        });
  }
  if (type == "Bool") return AsValue<bool>();
  if (type == "Integer") return AsValue<int32_t>();
  if (type == "Long") return AsValue<int64_t>();
  if (type == "Number") return AsValue<double>();
  if (type == "String") return AsValue<std::string>();
  if (type == "Bytes") return AsValue<Bytes>();
  if (type == "Uuid") return AsValue<Uuid>();
  if (type == "Document") return AsValue<Document>();
  if (type == "Vector3") return AsValue<Vector3>();
  if (type == "Rotation") return AsValue<Rotation>();
  if (type == "Color") return AsValue<Color>();
  if (type == "Duration") return AsValue<Duration>();
  if (type == "EntityReference") return AsValue<EntityReference>();
  if (type == "Enum") return TakeEnum(keys);
  if (type == "Struct") {
    WK_ASSIGN_OR_RETURN(const Codec<Document> fields, TakeStruct(keys));
    return AsValue(fields);
  }
  if (type != "List" && type != "Map" && type != "Optional") {
    return Invalid("Type: there is no type \"{}\"", Printable(type));
  }
  Document of;
  keys.Take("Of", of);
  Keys inner(std::move(of));
  const auto element = TakeType(inner);
  WK_RETURN_IF_ERROR(AtKey("Of", element.ok() ? inner.Finish() : element.status()));
  if (type == "List") return AsValue(ListOf(*element));
  return type == "Map" ? AsValue(MapOf(*element)) : AsValue(OptionalOf(*element));
}

absl::Status AddRange(detail::FieldDeclaration& field) {
  if (!field.least && !field.most) return absl::OkStatus();
  const Shape& shape =
      field.shape->kind == Shape::Kind::kOptional ? *field.shape->element : *field.shape;
  if (shape.kind != Shape::Kind::kInteger && shape.kind != Shape::Kind::kNumber) {
    return Invalid("Min and Max are for numbers");
  }
  field.validators.emplace_back([range = Range<double>{field.least, field.most},
                                 write = field.codec.write](const void* object) {
    const absl::StatusOr<double> number = detail::ReadNumber(write(object), HUGE_VAL);
    return number.ok() ? range(*number) : absl::OkStatus();
  });
  return absl::OkStatus();
}

absl::StatusOr<detail::FieldDeclaration> ReadField(Document definition) {
  const Value* given = definition.Find("Default");
  const std::optional<Value> default_value = given ? std::optional(*given) : std::nullopt;
  definition.Remove("Default");
  Keys keys(std::move(definition));
  detail::FieldDeclaration field;
  std::optional<std::string> stored_as;
  keys.Take("Key", field.key);
  keys.Take("StoredAs", stored_as);
  if (stored_as) field.declared_key = std::exchange(field.key, *stored_as);
  keys.Take("Aliases", field.aliases);
  keys.Take("Description", field.description);
  keys.Take("Unit", field.unit);
  keys.Take("Min", field.least);
  keys.Take("Max", field.most);
  keys.Take("Required", field.required);
  keys.Take("Hidden", field.hidden);
  keys.Take("Replicated", field.audience,
            EnumOf<Audience>({{Audience::kNobody, "Nobody"},
                              {Audience::kOwner, "Owner"},
                              {Audience::kEveryone, "Everyone"}}));
  WK_ASSIGN_OR_RETURN(const Codec<Value> codec, TakeType(keys));
  WK_RETURN_IF_ERROR(keys.Finish());

  Value fallback;
  if (default_value) {
    WK_RETURN_IF_ERROR(AtKey("Default", codec.any().read(*default_value, &fallback)));
  }
  field.shape = codec.any().shape;
  field.codec = {[codec, fallback, key = field.key](const void* object) {
                   const Value* held = static_cast<const Document*>(object)->Find(key);
                   return codec.Encode(held == nullptr ? fallback : *held);
                 },
                 [codec, key = field.key](const Value& value, void* object) {
                   Value held;
                   WK_RETURN_IF_ERROR(codec.any().read(value, &held));
                   static_cast<Document*>(object)->Set(key, std::move(held));
                   return absl::OkStatus();
                 },
                 codec.any().upgrade, codec.status()};
  WK_RETURN_IF_ERROR(AddRange(field));
  const Document defaults;
  if (field.required && !default_value) return field;
  for (const auto& validator : field.validators) {
    WK_RETURN_IF_ERROR(AtKey("Default", validator(&defaults)));
  }
  return field;
}

absl::StatusOr<Codec<Document>> TakeStruct(Keys& keys) {
  detail::StructDeclaration declaration;
  declaration.reset = [](void* object) { *static_cast<Document*>(object) = Document(); };
  std::vector<Document> fields;
  keys.Take("Version", declaration.version);
  keys.Take("Fields", fields);
  for (size_t i = 0; i < fields.size(); ++i) {
    auto field = ReadField(std::move(fields[i]));
    WK_RETURN_IF_ERROR(AtKey("Fields", AtIndex(i, field.status())));
    declaration.fields.push_back(*std::move(field));
  }
  const Document defaults;
  Codec<Document> codec(detail::MakeStructCodec(std::move(declaration), &defaults));
  WK_RETURN_IF_ERROR(codec.status());
  return codec;
}

}  // namespace

absl::StatusOr<Codec<Document>> DataCodec(const Document& definition) {
  WK_RETURN_IF_ERROR(CheckDocument(definition));
  Keys keys(definition);
  WK_ASSIGN_OR_RETURN(Codec<Document> codec, TakeStruct(keys));
  WK_RETURN_IF_ERROR(keys.Finish());
  return codec;
}

}  // namespace worldkeep
