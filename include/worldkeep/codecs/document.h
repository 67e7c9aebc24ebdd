// A Document is an ordered tree of typed values. Codecs map structs to it, and Cap'n Proto, JSON
// and BSON are three forms of it. Like standard containers, these types may be read by many threads
// or changed by one.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "worldkeep/codecs/bytes.h"
#include "worldkeep/codecs/uuid.h"

namespace worldkeep {

// The deepest that documents and arrays may nest, counting the root.
inline constexpr int kMaxNesting = 100;

class Value;
struct Field;
using Array = std::vector<Value>;

// A BSON value that no other type here can hold exactly, such as a mod's timestamp. It travels
// through every form unchanged.
struct Foreign {
  uint8_t bson_type = 0;
  Bytes content;

  friend bool operator==(const Foreign&, const Foreign&) = default;
};

// Fields in the order they were added. Stored data may repeat a key; look-ups find the first.
class Document {
 public:
  Document();
  Document(std::initializer_list<Field> fields);
  Document(const Document& other);
  Document(Document&& other) noexcept;
  Document& operator=(const Document& other);
  Document& operator=(Document&& other) noexcept;
  ~Document();

  // Null if there is no such key.
  const Value* Find(std::string_view key) const;
  Value* Find(std::string_view key);

  // Null if there is no such key, or its value is not a T.
  template <class T>
  const T* Get(std::string_view key) const;
  template <class T>
  T* Get(std::string_view key);

  // Replaces the key's value where it stands, or adds it at the end.
  void Set(std::string_view key, Value value);
  // Adds a field without looking for its key.
  void Append(std::string key, Value value);
  // These two return whether the key was there. A renamed field keeps its place.
  bool Remove(std::string_view key);
  bool Rename(std::string_view key, std::string new_key);

  const std::vector<Field>& fields() const { return fields_; }
  std::vector<Field>& fields() { return fields_; }
  bool empty() const;

  friend bool operator==(const Document& a, const Document& b);

 private:
  std::vector<Field> fields_;
};

class Value {
 public:
  using Null = std::monostate;
  using Variant = std::variant<Null, bool, int32_t, int64_t, double, std::string, Bytes, Uuid,
                               Array, Document, Foreign>;

  Value();
  // NOLINTBEGIN(google-explicit-constructor): a document is written as a literal.
  Value(bool value);
  Value(int32_t value);
  Value(int64_t value);
  Value(double value);
  Value(const char* value);
  Value(std::string value);
  Value(Bytes value);
  Value(Uuid value);
  Value(Array value);
  Value(Document value);
  Value(Foreign value);
  // NOLINTEND(google-explicit-constructor)
  Value(const void*) = delete;  // would otherwise become a bool
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  // Null if the value is not a T.
  template <class T>
  const T* As() const {
    return std::get_if<T>(&variant_);
  }
  template <class T>
  T* As() {
    return std::get_if<T>(&variant_);
  }

  bool is_null() const { return As<Null>() != nullptr; }
  const Variant& variant() const { return variant_; }

  // Exact: types and order count, and doubles compare by their bits.
  friend bool operator==(const Value& a, const Value& b);

 private:
  Variant variant_;
};

struct Field {
  std::string key;
  Value value;

  friend bool operator==(const Field&, const Field&) = default;
};

template <class T>
const T* Document::Get(std::string_view key) const {
  const Value* value = Find(key);
  return value == nullptr ? nullptr : value->As<T>();
}

template <class T>
T* Document::Get(std::string_view key) {
  Value* value = Find(key);
  return value == nullptr ? nullptr : value->As<T>();
}

}  // namespace worldkeep
