#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "absl/strings/escaping.h"
#include "codecs/compact_json.h"
#include "codecs/inspect.h"
#include "util/errors.h"
#include "util/overloaded.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep {
namespace {

// The shortest digits that read back exactly, in Java's notation: 100.0, 0.001, 1.0E-4, 1.0E7.
std::string FormatDouble(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  const double size = std::abs(number);
  const bool fixed = size == 0 || (size >= 1e-3 && size < 1e7);
  std::array<char, 40> buffer{};
  std::to_chars(buffer.data(), &buffer.back(), number,
                fixed ? std::chars_format::fixed : std::chars_format::scientific);
  const std::string text = buffer.data();
  const size_t exponent = text.find('e');
  std::string out = text.substr(0, exponent);
  if (out.find('.') == std::string::npos) out += ".0";
  return fixed ? out : fmt::format("{}E{}", out, std::stoi(text.substr(exponent + 1)));
}

Document Tagged(const char* key, std::string_view bytes, uint8_t type) {
  return {{key, absl::Base64Escape({bytes.data(), bytes.size()})},
          {"$type", fmt::format("{:02x}", type)}};
}

bool LooksLikeWrapper(const Document& document) {
  if (document.empty()) return false;
  // The reader takes "$type" before the key that it goes with, too.
  const std::vector<Field>& fields = document.fields();
  const std::string& key = fields[fields.size() == 2 && fields[0].key == "$type" ? 1 : 0].key;
  return key == "$binary" || key == "$bson" || key == "$numberLong" || key == "$document";
}

class Writer {
 public:
  Writer(JsonDialect dialect, bool one_line)
      : exact_(dialect == JsonDialect::kExact), one_line_(one_line) {}

  absl::Status WriteFields(const Document& document) {
    return Block('{', '}', document.fields().size(), [&](size_t i) {
      const Field& field = document.fields()[i];
      WriteString(field.key);
      out_ += ": ";
      return AtKey(field.key, Write(field.value));
    });
  }

  std::string Take() { return std::move(out_); }

  absl::Status Write(const Value& value) {
    return std::visit(
        Overloaded{
            [&](Value::Null) { return Word("null"); },
            [&](bool flag) { return Word(flag ? "true" : "false"); },
            [&](int32_t number) { return Word(std::to_string(number)); },
            [&](int64_t number) {
              if (!exact_ || !std::in_range<int32_t>(number)) return Word(std::to_string(number));
              return WriteFields({{"$numberLong", std::to_string(number)}});
            },
            [&](double number) { return Word(FormatDouble(number)); },
            [&](const std::string& text) {
              WriteString(text);
              return absl::OkStatus();
            },
            [&](const Bytes& bytes) { return WriteFields(Tagged("$binary", bytes.view(), 0)); },
            [&](const Uuid& uuid) { return WriteFields(Tagged("$binary", uuid.ToBytes(), 4)); },
            [&](const Array& array) {
              return Block('[', ']', array.size(),
                           [&](size_t i) { return AtIndex(i, Write(array[i])); });
            },
            [&](const Document& document) {
              if (!exact_ || !LooksLikeWrapper(document)) return WriteFields(document);
              return Block('{', '}', 1, [&](size_t) {
                out_ += "\"$document\": ";
                return WriteFields(document);
              });
            },
            [&](const Foreign& raw) {
              if (exact_) return WriteFields(Tagged("$bson", raw.content.view(), raw.bson_type));
              return FailedPrecondition("Hytale's JSON cannot hold BSON type 0x{:02x}",
                                        raw.bson_type);
            }},
        value.variant());
  }

 private:
  template <class WriteItem>
  absl::Status Block(char open, char close, size_t count, const WriteItem& write_item) {
    out_ += open;
    indent_ += 2;
    for (size_t i = 0; i < count; ++i) {
      if (i > 0) out_ += ',';
      if (!one_line_) out_.append("\n").append(indent_, ' ');
      WK_RETURN_IF_ERROR(write_item(i));
    }
    indent_ -= 2;
    if (count > 0 && !one_line_) out_.append("\n").append(indent_, ' ');
    out_ += close;
    return absl::OkStatus();
  }

  absl::Status Word(std::string_view word) {
    out_ += word;
    return absl::OkStatus();
  }

  // Escapes C1 controls and DEL too, so that the output is safe on a terminal.
  void WriteString(std::string_view text) {
    constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
    constexpr std::string_view kEscaped = "\"\\bfnrt";
    out_ += '"';
    for (size_t i = 0; i < text.size(); ++i) {
      const auto byte = static_cast<uint8_t>(text[i]);
      if (const size_t special = kSpecial.find(text[i]); special != std::string_view::npos) {
        out_ += {'\\', kEscaped[special]};
      } else if (byte < 0x20 || byte == 0x7f) {
        out_ += fmt::format("\\u{:04x}", byte);
      } else if (byte == 0xc2 && static_cast<uint8_t>(text[i + 1]) < 0xa0) {
        out_ += fmt::format("\\u{:04x}", static_cast<uint8_t>(text[++i]));
      } else {
        out_ += text[i];
      }
    }
    out_ += '"';
  }

  bool exact_;
  bool one_line_;
  size_t indent_ = 0;
  std::string out_;
};

}  // namespace

absl::StatusOr<std::string> ToJson(const Document& document, JsonDialect dialect) {
  WK_RETURN_IF_ERROR(CheckDocument(document));
  Writer writer(dialect, /*one_line=*/false);
  WK_RETURN_IF_ERROR(writer.WriteFields(document));
  return writer.Take();
}

std::string CompactJson(const Value& value) {
  Writer writer(JsonDialect::kExact, /*one_line=*/true);
  return CheckDocument({{"", value}}).ok() && writer.Write(value).ok() ? writer.Take() : "null";
}

}  // namespace worldkeep
