#include "worldkeep/codecs/builder_codec.h"

#include <algorithm>
#include <set>

#include "codecs/field_reader.h"
#include "util/errors.h"

namespace worldkeep::detail {
namespace {

constexpr const char* kVersionKey = "Version";

absl::Status CheckDeclaration(const StructDeclaration& declaration) {
  std::set<std::string> keys;
  for (const FieldDeclaration& field : declaration.fields) {
    WK_RETURN_IF_ERROR(CheckKey(field.declared_key.empty() ? field.key : field.declared_key));
    WK_RETURN_IF_ERROR(CheckStoredKey(field.key));
    WK_RETURN_IF_ERROR(AtKey(field.key, field.codec.status));
    std::vector<std::string> names = field.aliases;
    names.push_back(field.key);
    for (const std::string& name : names) {
      if (name == kVersionKey) return Invalid("the key \"{}\" is set by Version()", name);
      if (!keys.insert(name).second) return Invalid("the key \"{}\" is declared twice", name);
    }
    if (field.required && (field.transient || field.omit_default)) {
      return Invalid("\"{}\" is required, so it must always be written", field.key);
    }
    if (field.transient && field.audience != Audience::kNobody) {
      return Invalid("\"{}\" is transient, so it has no form to replicate", field.key);
    }
  }
  if (declaration.version < 0) return Invalid("a version cannot be negative");
  for (const auto& [from, step] : declaration.upgrades) {
    if (from < 0 || from >= declaration.version) {
      return Invalid("an upgrade from version {} cannot lead to {}", from, declaration.version);
    }
  }
  return absl::OkStatus();
}

class StructCodec {
 public:
  explicit StructCodec(StructDeclaration declaration) : declaration_(std::move(declaration)) {
    std::erase_if(declaration_.fields, [](const auto& field) { return field.transient; });
    for (const FieldDeclaration& field : declaration_.fields) {
      const Value& value = field.default_value;
      const bool omit = field.omit_default || (value.is_null() && !field.required);
      omitted_.push_back(omit ? std::optional(value) : std::nullopt);
    }
  }

  bool HasUpgrades() const {
    return declaration_.version > 0 ||
           std::ranges::any_of(declaration_.fields, [](const FieldDeclaration& field) {
             return !field.aliases.empty() || field.codec.upgrade;
           });
  }

  Value Write(const void* object) const {
    Document document;
    const auto append = [&](const std::string& key, Value value) {
      document.fields().reserve(declaration_.fields.size() + 1);
      document.fields().push_back({key, std::move(value)});
    };
    if (declaration_.version > 0) append(kVersionKey, declaration_.version);
    for (size_t i = 0; i < declaration_.fields.size(); ++i) {
      Value value = declaration_.fields[i].codec.write(object);
      if (omitted_[i] != value) append(declaration_.fields[i].key, std::move(value));
    }
    if (declaration_.unknown_fields) {
      for (const Field& field : declaration_.unknown_fields(const_cast<void*>(object)).fields()) {
        if (!Declares(field.key)) document.fields().push_back(field);
      }
    }
    return document;
  }

  bool WritesBack(const void* object, const Value& value) const {
    if (declaration_.unknown_fields) return Write(object) == value;
    FieldReader stored(*value.As<Document>());
    if (declaration_.version > 0 && !stored.NextIs(kVersionKey, declaration_.version)) return false;
    for (size_t i = 0; i < declaration_.fields.size(); ++i) {
      const AnyCodec& codec = declaration_.fields[i].codec;
      const Value* field = stored.Next(declaration_.fields[i].key);
      const bool same = field == nullptr
                            ? omitted_[i] == codec.write(object)
                            : omitted_[i] != *field && codec.WritesBack(object, *field);
      if (!same) return false;
    }
    return stored.done();
  }

  absl::Status Read(const Value& value, void* object) const {
    const auto* document = value.As<Document>();
    if (document == nullptr) return Expected("a document");
    WK_RETURN_IF_ERROR(VersionOf(*document).status());
    declaration_.reset(object);
    for (const FieldDeclaration& field : declaration_.fields) {
      const absl::Status status = ReadField(field, document->Find(field.key), object);
      if (!status.ok()) return AtKey(field.key, status);
    }
    if (declaration_.unknown_fields) {
      for (const Field& field : document->fields()) {
        if (!Declares(field.key) && !IsAliasInUse(*document, field.key))
          declaration_.unknown_fields(object).fields().push_back(field);
      }
    }
    for (const auto& validator : declaration_.validators) WK_RETURN_IF_ERROR(validator(object));
    return absl::OkStatus();
  }

  absl::Status Upgrade(Value& value) const {
    auto* document = value.As<Document>();
    if (document == nullptr) return Expected("a document");
    WK_ASSIGN_OR_RETURN(const int version, VersionOf(*document));
    for (const auto& [from, step] : declaration_.upgrades) {
      if (from < version) continue;
      WK_RETURN_IF_ERROR(At(fmt::format("upgrading from version {}", from), step(*document)));
    }
    if (version < declaration_.version) document->Set(kVersionKey, declaration_.version);
    for (const FieldDeclaration& field : declaration_.fields) {
      for (const std::string& alias : field.aliases) {
        if (document->Find(field.key) == nullptr) document->Rename(alias, field.key);
      }
      Value* child = document->Find(field.key);
      if (child != nullptr && field.codec.upgrade) {
        WK_RETURN_IF_ERROR(AtKey(field.key, field.codec.upgrade(*child)));
      }
    }
    return absl::OkStatus();
  }

 private:
  static absl::Status ReadField(const FieldDeclaration& field, const Value* value, void* object) {
    if (value == nullptr) return field.required ? Invalid("is required") : absl::OkStatus();
    WK_RETURN_IF_ERROR(field.codec.read(*value, object));
    for (const auto& validator : field.validators) WK_RETURN_IF_ERROR(validator(object));
    return absl::OkStatus();
  }

  bool Declares(std::string_view key) const {
    return key == kVersionKey ||
           std::ranges::find(declaration_.fields, key, &FieldDeclaration::key) !=
               declaration_.fields.end();
  }

  // Only in a document that has not been upgraded. Writing it back must not pass for that.
  bool IsAliasInUse(const Document& document, const std::string& key) const {
    return std::ranges::any_of(declaration_.fields, [&](const FieldDeclaration& field) {
      return std::ranges::count(field.aliases, key) > 0 && document.Find(field.key) == nullptr;
    });
  }

  absl::StatusOr<int> VersionOf(const Document& document) const {
    const Value* value = document.Find(kVersionKey);
    if (value == nullptr) return 0;
    const auto version = ReadInteger(*value, 0, INT32_MAX);
    if (!version.ok()) return AtKey(kVersionKey, version.status());
    if (*version > declaration_.version) {
      return Unimplemented("has version {}, and this program reads up to {}", *version,
                           declaration_.version);
    }
    return static_cast<int>(*version);
  }

  StructDeclaration declaration_;
  std::vector<std::optional<Value>> omitted_;  // for each field, the value that is not written
};

}  // namespace

AnyCodec MakeStructCodec(StructDeclaration declaration, const void* defaults) {
  AnyCodec any;
  any.status = CheckDeclaration(declaration);
  Shape shape{.kind = Shape::Kind::kStruct, .version = declaration.version};
  for (FieldDeclaration& field : declaration.fields) {
    field.default_value = field.codec.write(defaults);
    shape.fields.push_back(field);
  }
  any.shape = Share(std::move(shape));
  const auto codec = std::make_shared<const StructCodec>(std::move(declaration));
  any.write = [codec](const void* object) { return codec->Write(object); };
  any.read = [codec](const Value& value, void* object) { return codec->Read(value, object); };
  any.writes_back = std::bind_front(&StructCodec::WritesBack, codec);
  if (codec->HasUpgrades()) any.upgrade = [codec](Value& value) { return codec->Upgrade(value); };
  return any;
}

}  // namespace worldkeep::detail
