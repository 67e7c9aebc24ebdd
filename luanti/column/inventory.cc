#include "luanti/column/inventory.h"

#include <map>

#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::luanti {
namespace {

std::string_view TakeLine(ByteReader& in) {
  const std::string_view line = in.Take(in.rest().find('\n'));
  in.Take(1);
  return line;
}

std::string_view TakeWord(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(text.size(), word.size() + 1));
  return word;
}

std::string LineOf(const Fields& stack) {
  stack.Only({"Id", "Quantity", "Wear", "Metadata"});
  const int64_t count = stack.Number("Quantity", 0, UINT16_MAX, 1);
  const int64_t wear = stack.Number("Wear", 0, UINT16_MAX);
  const std::string metadata = stack.Text("Metadata");
  std::string line = "Item " + stack.Text("Id");
  if (count != 1 || wear != 0 || !metadata.empty()) line += fmt::format(" {}", count);
  if (wear != 0 || !metadata.empty()) line += fmt::format(" {}", wear);
  if (!metadata.empty()) line += ' ' + metadata;
  if (line.find('\n') != std::string::npos) stack.Fail("Id", "a stack cannot have a line break");
  return line;
}

absl::StatusOr<Document> ReadList(ByteReader& in) {
  Document list;
  Document items;
  int32_t slots = 0;
  for (std::string_view line = TakeLine(in); line != "EndInventoryList"; line = TakeLine(in)) {
    if (line.starts_with("Width ")) {
      list.Set("Width", ParseInteger<int32_t>(line.substr(6)).value_or(0));
    } else if (line.starts_with("Item ")) {
      items.Append(std::to_string(slots++), ReadStack(line.substr(5)));
    } else if (line == "Empty") {
      ++slots;
    } else {
      return Invalid("an inventory's list has the line \"{}\"", Printable(line.substr(0, 40)));
    }
  }
  list.Append("Capacity", slots);
  list.Append("Items", std::move(items));
  return list;
}

void WriteList(const std::string& name, const Fields& list, std::string& out) {
  list.Only({"Width", "Capacity", "Items"});
  const int64_t capacity = list.Number("Capacity", 0, kMaxBlockBytes);
  std::map<int64_t, std::string> lines;
  const Fields items = list.Inner("Items");
  for (const auto& [key, stack] : items.all()) {
    const int64_t slot = ParseInteger<uint32_t>(key).value_or(UINT32_MAX);
    if (slot >= capacity) items.Fail(key, fmt::format("is not one of the {} slots", capacity));
    lines[slot] = LineOf(items.Inner(key, &stack));
  }
  out += fmt::format("List {} {}\n", name, capacity);
  if (list.Find("Width") != nullptr)
    out += fmt::format("Width {}\n", list.Number("Width", INT32_MIN, INT32_MAX));
  for (int64_t slot = 0; slot < capacity && out.size() <= kMaxBlockBytes; ++slot)
    out.append(lines.contains(slot) ? lines.at(slot) : "Empty").append("\n");
  out += "EndInventoryList\n";
}

}  // namespace

Document ReadStack(std::string_view line) {
  std::string_view rest = line;
  const std::string_view name = TakeWord(rest);
  const auto count = rest.empty() ? 1 : ParseInteger<uint16_t>(TakeWord(rest));
  const auto wear = rest.empty() ? 0 : ParseInteger<uint16_t>(TakeWord(rest));
  if (!count || !wear) return {{"Id", TextOf(line)}, {"Quantity", 1}};
  Document stack{{"Id", TextOf(name)}, {"Quantity", *count}};
  if (*wear != 0) stack.Append("Wear", *wear);
  if (!rest.empty()) stack.Append("Metadata", TextOf(rest));
  return stack;
}

absl::StatusOr<Document> ReadInventory(ByteReader& in) {
  Document lists;
  for (std::string_view line = TakeLine(in); line != "EndInventory"; line = TakeLine(in)) {
    if (!in.ok()) return Invalid("an inventory has no end");
    if (!line.starts_with("List "))
      return Invalid("an inventory has the line \"{}\"", Printable(line.substr(0, 40)));
    line.remove_prefix(5);
    WK_ASSIGN_OR_RETURN(Document list, ReadList(in));
    lists.Append(TextOf(TakeWord(line)), std::move(list));
  }
  return lists;
}

void WriteInventory(const Fields& inventory, std::string& out) {
  for (const auto& [key, list] : inventory.all()) {
    const std::string name = BytesOf(key);
    if (name.find_first_of(" \n") != std::string::npos)
      inventory.Fail(key, "the name of a list is one word");
    WriteList(name, inventory.Inner(key, &list), out);
  }
  out += "EndInventory\n";
}

}  // namespace worldkeep::luanti
