// A codec with the key that its value has in a document. Threads may share it.
#pragma once

#include <string>
#include <utility>

#include "worldkeep/codecs/standard_codecs.h"

namespace worldkeep {

template <class T>
class KeyedCodec {
 public:
  // `key` starts with an uppercase letter; otherwise Get and Put fail.
  explicit KeyedCodec(std::string key, Codec<T> codec = DefaultCodec<T>())
      : key_(std::move(key)), codec_(std::move(codec)) {}

  // NOT_FOUND if the document lacks the key.
  absl::StatusOr<T> Get(const Document& document) const {
    WK_RETURN_IF_ERROR(detail::CheckKey(key_));
    const Value* value = document.Find(key_);
    if (value == nullptr) return AtKey(key_, absl::NotFoundError("is missing"));
    absl::StatusOr<T> object = codec_.Decode(*value);
    if (!object.ok()) return AtKey(key_, object.status());
    return object;
  }

  // Replaces the key's value where it stands, or adds it at the end.
  absl::Status Put(Document& document, const T& object) const {
    WK_RETURN_IF_ERROR(detail::CheckKey(key_));
    WK_RETURN_IF_ERROR(AtKey(key_, codec_.status()));
    document.Set(key_, codec_.Encode(object));
    return absl::OkStatus();
  }

  const std::string& key() const { return key_; }
  const Codec<T>& codec() const { return codec_; }

 private:
  std::string key_;
  Codec<T> codec_;
};

}  // namespace worldkeep
