#include "luanti/column/text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "util/errors.h"
#include "util/text.h"
#include "worldkeep/codecs/standard_codecs.h"

namespace worldkeep::luanti {
namespace {

constexpr std::string_view kHexMark = "\\x";

}  // namespace

std::string TextOf(std::string_view bytes) {
  if (IsUtf8(bytes) && bytes.find('\0') == std::string_view::npos && !bytes.starts_with(kHexMark))
    return std::string(bytes);
  return std::string(kHexMark) + absl::BytesToHexString({bytes.data(), bytes.size()});
}

std::string BytesOf(std::string_view text) {
  const std::string_view digits = text.substr(std::min(text.size(), kHexMark.size()));
  if (!text.starts_with(kHexMark) || digits.size() % 2 != 0 ||
      !std::ranges::all_of(digits, absl::ascii_isxdigit))
    return std::string(text);
  return absl::HexStringToBytes({digits.data(), digits.size()});
}

Fields::Fields(const Value* document, std::string path, absl::Status& fault)
    : document_(document == nullptr ? nullptr : document->As<Document>()),
      path_(std::move(path)),
      fault_(&fault) {
  if (document != nullptr && document_ == nullptr)
    fault.Update(Invalid("{}: expected a document", Printable(path_)));
}

const std::vector<Field>& Fields::all() const {
  static const auto* const kNone = new std::vector<Field>;
  return document_ == nullptr ? *kNone : document_->fields();
}

const Value* Fields::Find(std::string_view key) const {
  return document_ == nullptr ? nullptr : document_->Find(key);
}

int64_t Fields::Number(const char* key, int64_t least, int64_t most, int64_t otherwise) const {
  const Value* value = Find(key);
  if (value == nullptr) return otherwise;
  const absl::StatusOr<int64_t> number = detail::ReadInteger(*value, least, most);
  if (!number.ok()) Fail(key, MessageOf(number.status()));
  return number.value_or(otherwise);
}

std::string Fields::TextIn(std::string_view key, const Value* value) const {
  if (value == nullptr) return "";
  if (const auto* text = value->As<std::string>()) return BytesOf(*text);
  Fail(key, "expected a string");
  return "";
}

void Fields::Only(std::initializer_list<std::string_view> keys) const {
  for (const Field& field : all()) {
    if (std::ranges::count(keys, field.key) == 0) Fail(field.key, "Luanti has no place for it");
  }
}

void Fields::Fail(std::string_view key, std::string_view cause) const {
  fault_->Update(Invalid("{}.{}: {}", Printable(path_), Printable(key), cause));
}

}  // namespace worldkeep::luanti
