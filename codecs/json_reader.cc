#include <nlohmann/json.hpp>

#include <algorithm>
#include <deque>
#include <limits>
#include <optional>

#include "absl/strings/escaping.h"
#include "codecs/inspect.h"
#include "util/errors.h"
#include "util/text.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep {
namespace {

// By its byte order mark, or by a zero in every other byte. A file that a crash has zeroed is not.
bool LooksLikeUtf16(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) return true;
  const auto is_ascii_unit = [text](size_t at) { return (text[at] == 0) != (text[at + 1] == 0); };
  return text.size() >= 4 && is_ascii_unit(0) && is_ascii_unit(2);
}

// The parser knows no NaN or Infinity, so each becomes a null. `nulls` receives what every null of
// the result stands for, in order.
std::string HideNonFinite(std::string_view text, std::deque<Value>& nulls) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::vector<Field> words = {{"null", Value()},
                                    {"NaN", std::numeric_limits<double>::quiet_NaN()},
                                    {"Infinity", kInfinity},
                                    {"-Infinity", -kInfinity}};
  std::string out;
  out.reserve(text.size());
  bool quoted = false;
  while (!text.empty()) {
    const auto word = quoted ? words.end() : std::ranges::find_if(words, [&](const Field& each) {
      return text.starts_with(each.key);
    });
    if (word != words.end()) {
      nulls.push_back(word->value);
      out += "null";
      text.remove_prefix(word->key.size());
      continue;
    }
    if (text[0] == '"') quoted = !quoted;
    const std::string_view step = text.substr(0, text[0] == '\\' ? 2 : 1);
    // The parser would take a NUL for the end, and so accept a file whose tail was zeroed.
    out += text[0] == '\0' ? "\x01" : step;
    text.remove_prefix(step.size());
  }
  return out;
}

// The bytes of {`key`: BASE64, "$type": HEX}, in either order, if each is as we would write it.
std::optional<Foreign> ReadTagged(const Document& document, std::string_view key) {
  if (document.fields().size() != 2) return std::nullopt;
  const auto* base64 = document.Get<std::string>(key);
  const auto* hex = document.Get<std::string>("$type");
  if (base64 == nullptr || hex == nullptr) return std::nullopt;
  uint8_t type = 0;
  std::from_chars(hex->data(), hex->data() + hex->size(), type, 16);
  std::string bytes;
  if (fmt::format("{:02x}", type) != *hex || !absl::Base64Unescape(*base64, &bytes) ||
      absl::Base64Escape(bytes) != *base64) {
    return std::nullopt;
  }
  return Foreign{type, Bytes(std::move(bytes))};
}

std::optional<Value> ReadWrapper(const Document& document, JsonDialect dialect) {
  if (const auto binary = ReadTagged(document, "$binary")) {
    if (binary->bson_type == 0) return Value(binary->content);
    if (binary->bson_type == 4 && binary->content.size() == 16) {
      return Value(Uuid::FromBytes(binary->content.view()));
    }
  }
  if (dialect != JsonDialect::kExact) return std::nullopt;
  if (auto foreign = ReadTagged(document, "$bson")) return Value(*std::move(foreign));
  const auto* digits = document.Get<std::string>("$numberLong");
  if (digits != nullptr && document.fields().size() == 1) {
    if (const auto number = ParseInteger<int64_t>(*digits)) return Value(*number);
  }
  return std::nullopt;
}

void Unwrap(Value& value, JsonDialect dialect) {
  if (auto* array = value.As<Array>()) {
    for (Value& element : *array) Unwrap(element, dialect);
  }
  auto* document = value.As<Document>();
  if (document == nullptr) return;
  if (auto wrapped = ReadWrapper(*document, dialect)) {
    value = *std::move(wrapped);
    return;
  }
  if (dialect == JsonDialect::kExact && document->fields().size() == 1) {
    if (auto* inner = document->Get<Document>("$document")) *document = Document(std::move(*inner));
  }
  for (Field& field : document->fields()) Unwrap(field.value, dialect);
}

// Whether `text` says no more than the double that it was read as. A mod's exact decimals may.
bool HoldsDigits(double number, std::string_view text) {
  const auto significant = [](std::string_view printed) {
    std::string digits(printed.substr(0, printed.find_first_of("eE")));
    std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
    digits.erase(digits.find_last_not_of('0') + 1);
    return digits.erase(0, digits.find_first_not_of('0'));
  };
  const std::string digits = significant(text);
  if (std::ssize(digits) <= std::numeric_limits<double>::max_digits10) return true;
  return digits == significant(fmt::format("{:.{}e}", number, digits.size() - 1));
}

class TreeBuilder final : public nlohmann::json::json_sax_t {
 public:
  explicit TreeBuilder(std::deque<Value> nulls) : nulls_(std::move(nulls)) {}

  bool null() override {
    Value value = std::move(nulls_.front());
    nulls_.pop_front();
    return Add(std::move(value));
  }
  bool boolean(bool value) override { return Add(value); }
  bool number_integer(int64_t value) override {
    return Add(std::in_range<int32_t>(value) ? Value(static_cast<int32_t>(value)) : Value(value));
  }
  bool number_unsigned(uint64_t value) override {
    return std::in_range<int64_t>(value) ? number_integer(static_cast<int64_t>(value))
                                         : TooLarge(std::to_string(value));
  }
  bool number_float(double value, const std::string& text) override {
    const bool integer = text.find_first_not_of("-0123456789") == std::string::npos;
    return integer || !HoldsDigits(value, text) ? TooLarge(text) : Add(value);
  }
  bool string(std::string& value) override { return Add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return Open(Document()); }
  bool start_array(size_t /*size*/) override { return Open(Array()); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }
  bool key(std::string& key) override {
    open_.back().key = std::move(key);
    return true;
  }
  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view what = error.what();
    status_ = Invalid("not JSON: {}", Printable(what.substr(what.find(']') + 2, 240)));
    return false;
  }

  const absl::Status& status() const { return status_; }
  Value& root() { return root_; }

 private:
  bool Add(Value value) {
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (auto* array = open_.back().value.As<Array>()) {
      array->push_back(std::move(value));
    } else {
      open_.back().value.As<Document>()->Append(std::move(open_.back().key), std::move(value));
    }
    return true;
  }

  bool Open(Value container) {
    // Wrappers add levels of their own; the true depth is checked once they are gone.
    if (open_.size() > size_t{2} * kMaxNesting) {
      status_ = OutOfRange("nested deeper than the limit of {}", kMaxNesting);
      return false;
    }
    open_.push_back({"", std::move(container)});
    return true;
  }

  bool Close() {
    Value container = std::move(open_.back().value);
    open_.pop_back();
    return Add(std::move(container));
  }

  bool TooLarge(const std::string& digits) {
    status_ = OutOfRange("{} has more digits than 64 bits hold", digits);
    for (size_t i = open_.size(); i-- > 0;) {
      const auto* array = open_[i].value.As<Array>();
      status_ = array != nullptr ? AtIndex(array->size(), status_) : AtKey(open_[i].key, status_);
    }
    return false;
  }

  std::deque<Value> nulls_;
  std::vector<Field> open_;  // each unfinished container, with the key of the value being read
  Value root_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Document> FromJson(std::string_view text, JsonDialect dialect) {
  if (LooksLikeUtf16(text)) return Invalid("is not UTF-8; save it as UTF-8");
  std::deque<Value> nulls;
  const std::string plain = HideNonFinite(text, nulls);
  TreeBuilder builder(std::move(nulls));
  if (!nlohmann::json::sax_parse(plain, &builder)) return builder.status();
  auto* document = builder.root().As<Document>();
  if (document == nullptr) return OutOfRange("expected a JSON object");
  for (Field& field : document->fields()) Unwrap(field.value, dialect);
  if (const absl::Status status = CheckDocument(*document); !status.ok()) {
    return OutOfRange("{}", MessageOf(status));
  }
  return std::move(*document);
}

}  // namespace worldkeep
