#include "worldkeep/codecs/document.h"

#include <algorithm>
#include <bit>

namespace worldkeep {

Document::Document() = default;
Document::Document(std::initializer_list<Field> fields) : fields_(fields) {}
Document::Document(const Document& other) = default;
Document::Document(Document&& other) noexcept = default;
Document& Document::operator=(const Document& other) = default;
Document& Document::operator=(Document&& other) noexcept = default;
Document::~Document() = default;

const Value* Document::Find(std::string_view key) const {
  const auto found = std::ranges::find(fields_, key, &Field::key);
  return found == fields_.end() ? nullptr : &found->value;
}

Value* Document::Find(std::string_view key) {
  return const_cast<Value*>(std::as_const(*this).Find(key));
}

void Document::Set(std::string_view key, Value value) {
  if (Value* existing = Find(key)) {
    *existing = std::move(value);
  } else {
    Append(std::string(key), std::move(value));
  }
}

void Document::Append(std::string key, Value value) {
  fields_.push_back({std::move(key), std::move(value)});
}

bool Document::Remove(std::string_view key) {
  const std::string wanted(key);  // `key` may point into a field that is about to move
  return std::erase_if(fields_, [&](const Field& field) { return field.key == wanted; }) > 0;
}

bool Document::Rename(std::string_view key, std::string new_key) {
  const auto found = std::ranges::find(fields_, key, &Field::key);
  if (found == fields_.end()) return false;
  found->key = std::move(new_key);
  return true;
}

bool Document::empty() const { return fields_.empty(); }

bool operator==(const Document& a, const Document& b) { return a.fields_ == b.fields_; }

Value::Value() = default;
Value::Value(bool value) : variant_(value) {}
Value::Value(int32_t value) : variant_(value) {}
Value::Value(int64_t value) : variant_(value) {}
Value::Value(double value) : variant_(value) {}
Value::Value(const char* value) : variant_(std::string(value)) {}
Value::Value(std::string value) : variant_(std::move(value)) {}
Value::Value(Bytes value) : variant_(std::move(value)) {}
Value::Value(Uuid value) : variant_(value) {}
Value::Value(Array value) : variant_(std::move(value)) {}
Value::Value(Document value) : variant_(std::move(value)) {}
Value::Value(Foreign value) : variant_(std::move(value)) {}
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

bool operator==(const Value& a, const Value& b) {
  const auto* x = a.As<double>();
  const auto* y = b.As<double>();
  if (x != nullptr && y != nullptr) {
    return std::bit_cast<uint64_t>(*x) == std::bit_cast<uint64_t>(*y);
  }
  return a.variant_ == b.variant_;
}

}  // namespace worldkeep
