#include "worldkeep/ecs/reference_page.h"

#include <fmt/format.h>

#include <array>

#include "util/text.h"

namespace worldkeep::detail {
namespace {

using Kind = Shape::Kind;

// So that a description cannot end its table cell, or start markup.
std::string Escape(std::string_view text) {
  std::string escaped;
  for (const char each : Printable(text)) {
    if (std::string_view("\\|<[*_`").find(each) != std::string_view::npos) escaped += '\\';
    escaped += each;
  }
  return escaped;
}

std::string TypeOf(const Shape& shape) {
  constexpr std::array kNames = {"custom", "bool",     "integer",  "number", "string",
                                 "bytes",  "UUID",     "document", "one of", "list of",
                                 "map of", "optional", "struct",   "holder"};
  if (!shape.name.empty()) return shape.name;
  const std::string name = kNames[static_cast<size_t>(shape.kind)];
  if (shape.kind == Kind::kEnum) return fmt::format("{} {}", name, fmt::join(shape.choices, ", "));
  return shape.element ? name + " " + TypeOf(*shape.element) : name;
}

// Empty for a value that does not read well in a table.
std::string Show(const Value& value) {
  if (const auto* flag = value.As<bool>()) return fmt::format("{}", *flag);
  if (const auto* number = value.As<int32_t>()) return fmt::format("{}", *number);
  if (const auto* number = value.As<int64_t>()) return fmt::format("{}", *number);
  if (const auto* number = value.As<double>()) return fmt::format("{:.7g}", *number);
  if (const auto* text = value.As<std::string>()) return *text;
  std::vector<std::string> parts;
  if (const auto* document = value.As<Document>()) {
    for (const Field& field : document->fields()) parts.push_back(Show(field.value));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string NotesOn(const FieldShape& field) {
  std::vector<std::string> notes;
  if (!field.description.empty()) notes.push_back(field.description);
  if (!field.unit.empty()) notes.push_back(fmt::format("In {}.", field.unit));
  if (field.least) notes.push_back(fmt::format("At least {:.7g}.", *field.least));
  if (field.most) notes.push_back(fmt::format("At most {:.7g}.", *field.most));
  if (field.required) notes.emplace_back("Required.");
  if (field.transient) notes.emplace_back("Not saved.");
  if (field.audience == Audience::kOwner) notes.emplace_back("Sent to the owner.");
  if (field.audience == Audience::kEveryone) notes.emplace_back("Sent to everyone.");
  for (const std::string& alias : field.aliases) notes.push_back("Formerly " + alias + ".");
  return fmt::format("{}", fmt::join(notes, " "));
}

std::string RowsOf(const Shape& shape, const std::string& path) {
  if (shape.element)
    return RowsOf(*shape.element, shape.kind == Kind::kOptional ? path : path + "[]");
  std::string rows;
  if (!shape.name.empty() && !path.empty()) return rows;
  for (const FieldShape& field : shape.fields) {
    if (field.hidden) continue;
    const std::string key = path.empty() ? field.key : path + "." + field.key;
    const std::string inner = RowsOf(*field.shape, key);
    rows += fmt::format("| {} | {} | {} | {} |\n{}", Escape(key), Escape(TypeOf(*field.shape)),
                        inner.empty() ? Escape(Show(field.default_value)) : "",
                        Escape(NotesOn(field)), inner);
  }
  return rows;
}

}  // namespace

std::string ReferencePage(const AnyRegistry& registry) {
  std::string page;
  for (const auto& [name, definition] : registry.definitions()) {
    const auto& [description, former_names, stored_as] = definition.options;
    const Shape* shape = definition.codec ? definition.codec->shape.get() : nullptr;
    std::vector<std::string> notes;
    if (!description.empty()) notes.push_back(description);
    if (shape == nullptr) notes.emplace_back("Never saved.");
    if (shape != nullptr && shape->version > 0) {
      notes.push_back(fmt::format("Version {}.", shape->version));
    }
    for (const std::string& former : former_names) notes.push_back("Formerly " + former + ".");
    page += fmt::format("### {}\n\n", Escape(name));
    if (!notes.empty()) page += Escape(fmt::format("{}", fmt::join(notes, " "))) + "\n\n";
    const std::string rows = shape == nullptr ? "" : RowsOf(*shape, "");
    if (!rows.empty())
      page += "| Field | Type | Default | Notes |\n|---|---|---|---|\n" + rows + "\n";
  }
  for (const auto& [name, migration] : registry.retired()) {
    page += fmt::format("### {}\n\nRetired. It is migrated as it loads.\n\n", Escape(name));
  }
  return page;
}

}  // namespace worldkeep::detail
