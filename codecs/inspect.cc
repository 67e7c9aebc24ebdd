#include "codecs/inspect.h"

#include <xxhash.h>

#include <string_view>

#include "util/errors.h"
#include "util/overloaded.h"
#include "util/text.h"
#include "worldkeep/codecs/bson.h"

namespace worldkeep {
namespace {

uint64_t Mix(uint64_t seed, std::string_view bytes) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

template <class T>
uint64_t MixRaw(uint64_t seed, const T& value) {
  return XXH3_64bits_withSeed(&value, sizeof(value), seed);
}

absl::Status Check(const Value& value, int depth);

absl::Status CheckNesting(int depth) {
  if (depth <= kMaxNesting) return absl::OkStatus();
  return Invalid("nested deeper than the limit of {}", kMaxNesting);
}

absl::Status CheckFields(const Document& document, int depth) {
  WK_RETURN_IF_ERROR(CheckNesting(depth));
  for (const Field& field : document.fields()) {
    if (!IsUtf8(field.key) || field.key.find('\0') != std::string::npos) {
      return Invalid("the key \"{}\" has a NUL or is not UTF-8", Printable(field.key));
    }
    if (const absl::Status status = Check(field.value, depth + 1); !status.ok())
      return AtKey(field.key, status);
  }
  return absl::OkStatus();
}

absl::Status Check(const Value& value, int depth) {
  if (const auto* document = value.As<Document>()) return CheckFields(*document, depth);
  if (const auto* foreign = value.As<Foreign>()) return FromBsonValue(*foreign).status();
  if (const auto* text = value.As<std::string>(); text != nullptr && !IsUtf8(*text)) {
    return Invalid("the text is not UTF-8");
  }
  if (const auto* array = value.As<Array>()) {
    WK_RETURN_IF_ERROR(CheckNesting(depth));
    for (size_t i = 0; i < array->size(); ++i) {
      if (const absl::Status status = Check((*array)[i], depth + 1); !status.ok())
        return AtIndex(i, status);
    }
  }
  return absl::OkStatus();
}

}  // namespace

size_t UnpackedSize(const Document& document) {
  size_t size = kValueOverhead;
  for (const Field& field : document.fields()) size += field.key.size() + UnpackedSize(field.value);
  return size;
}

size_t UnpackedSize(const Value& value) {
  if (const auto* document = value.As<Document>()) return UnpackedSize(*document);
  size_t size = kValueOverhead;
  if (const auto* text = value.As<std::string>()) size += text->size();
  if (const auto* bytes = value.As<Bytes>()) size += bytes->size();
  if (const auto* foreign = value.As<Foreign>()) size += foreign->content.size();
  if (const auto* array = value.As<Array>()) {
    for (const Value& element : *array) size += UnpackedSize(element);
  }
  return size;
}

uint64_t ContentHash(const Value& value) {
  uint64_t hash = value.variant().index();
  return std::visit(Overloaded{[&](Value::Null) { return Mix(hash, ""); },
                               [&](const std::string& text) { return Mix(hash, text); },
                               [&](const Bytes& bytes) { return Mix(hash, bytes.view()); },
                               [&](const Foreign& raw) {
                                 return Mix(MixRaw(hash, raw.bson_type), raw.content.view());
                               },
                               [&](const Array& array) {
                                 for (const Value& element : array)
                                   hash = MixRaw(hash, ContentHash(element));
                                 return hash;
                               },
                               [&](const Document& document) {
                                 for (const Field& field : document.fields()) {
                                   hash = MixRaw(Mix(hash, field.key), ContentHash(field.value));
                                 }
                                 return hash;
                               },
                               [&](const auto& scalar) { return MixRaw(hash, scalar); }},
                    value.variant());
}

absl::Status CheckDocument(const Document& document) { return CheckFields(document, 1); }

}  // namespace worldkeep
