#include "cli/output/table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "codecs/compact_json.h"
#include "util/text.h"

namespace worldkeep::cli {
namespace {

std::optional<int64_t> IntegerIn(const Value& value) {
  if (const auto* number = value.As<int32_t>()) return *number;
  const auto* number = value.As<int64_t>();
  return number == nullptr ? std::nullopt : std::optional(*number);
}

bool IsBlank(const Value& value) {
  return value.is_null() || value == Value(false) || value == Value(Array());
}

std::string TextOf(const std::string& key, const Value& value) {
  if (IsBlank(value)) return "";
  if (const auto* text = value.As<std::string>()) return Printable(*text);
  if (const auto number = IntegerIn(value); number && key.ends_with("bytes"))
    return ByteSize(*number);
  if (const auto number = IntegerIn(value)) return std::to_string(*number);
  if (const auto* number = value.As<double>())
    return fmt::format("{}", std::round(*number * 100) / 100);
  if (const auto* list = value.As<Array>()) {
    std::vector<std::string> texts;
    for (const Value& each : *list) texts.push_back(TextOf("", each));
    return fmt::format(
        "{}",
        fmt::join(texts, list->empty() || list->front().As<std::string>() != nullptr ? ", " : " "));
  }
  return value == Value(true) ? "yes" : Printable(CompactJson(value));
}

std::string Heading(std::string key) {
  std::ranges::replace(key, '_', ' ');
  return key;
}

// As fmt pads it: wide characters count twice.
size_t WidthOf(const std::string& text) {
  return 2 * text.size() - (fmt::formatted_size("{:{}}", text, 2 * text.size()) - text.size());
}

}  // namespace

void Table::SortByFirstText() {
  std::ranges::stable_sort(rows_, [](const Array& a, const Array& b) {
    return strverscmp(TextOf("", a.front()).c_str(), TextOf("", b.front()).c_str()) < 0;
  });
}

void Table::AddTo(CommandResult& result) const {
  std::vector<std::string> lines(rows_.size() + 1);
  for (size_t column = 0; column < keys_.size(); ++column) {
    if (std::ranges::all_of(rows_, [column](const Array& row) { return IsBlank(row[column]); }))
      continue;
    std::vector<std::string> cells = {Heading(keys_[column])};
    bool numbers = false;
    for (const Array& row : rows_) {
      cells.push_back(TextOf(keys_[column], row[column]));
      numbers = numbers || IntegerIn(row[column]) || row[column].As<double>() != nullptr;
    }
    const size_t width = WidthOf(*std::ranges::max_element(cells, {}, WidthOf));
    for (size_t i = 0; i < cells.size(); ++i)
      lines[i] += numbers ? fmt::format("{:>{}}  ", cells[i], width)
                          : fmt::format("{:<{}}  ", cells[i], width);
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  result.headings.push_back(result.lines.size());
  result.lines.insert(result.lines.end(), lines.begin(), lines.end());
}

Array Table::Json() const {
  Array list;
  for (const Array& row : rows_) {
    Document document;
    for (size_t i = 0; i < keys_.size(); ++i) document.Append(keys_[i], row[i]);
    list.emplace_back(std::move(document));
  }
  return list;
}

CommandResult Table::As(const std::string& key) const {
  CommandResult result{{{key, Json()}}};
  if (rows_.empty()) result.lines.push_back("no " + Heading(key));
  if (!rows_.empty()) AddTo(result);
  return result;
}

CommandResult Table::AsOne() const {
  Rows rows;
  for (size_t i = 0; i < keys_.size(); ++i) {
    if (!IsBlank(rows_.front()[i]))
      rows.emplace_back(Heading(keys_[i]), TextOf(keys_[i], rows_.front()[i]));
  }
  return {*Json().front().As<Document>(), Aligned(rows)};
}

}  // namespace worldkeep::cli
