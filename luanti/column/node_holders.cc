#include "luanti/column/node_holders.h"

#include <algorithm>
#include <set>

#include "chunks/column_access.h"
#include "luanti/column/inventory.h"
#include "util/errors.h"

namespace worldkeep::luanti {
namespace {

constexpr uint8_t kFormWithPrivate = 2;
constexpr uint8_t kTimerBytes = 10;

absl::Status AddComponent(NodeHolders& holders, uint16_t node, const char* name, Document fields) {
  if (node >= kBlockNodes)
    return Invalid("a {} is that of node {}, which no block has", name, node);
  Document& holder = holders[node];
  if (holder.empty()) holder.Append("Components", Document());
  ComponentsOf(holder)->Set(name, std::move(fields));
  return absl::OkStatus();
}

// The nodes that have that component.
std::vector<std::pair<uint16_t, Fields>> With(const char* name, const NodeHolders& holders,
                                              absl::Status& fault) {
  std::vector<std::pair<uint16_t, Fields>> found;
  for (const auto& [node, holder] : holders) {
    const Fields components(holder.Find("Components"), "Components", fault);
    components.Only({"NodeMetadata", "NodeTimer"});
    if (components.Find(name) != nullptr) found.emplace_back(node, components.Inner(name));
  }
  return found;
}

void WriteFields(const Fields& metadata, uint8_t form, std::string& out) {
  std::set<std::string> hidden;
  const Value* listed = metadata.Find("Private");
  const Array* keys = listed == nullptr ? nullptr : listed->As<Array>();
  if (listed != nullptr && keys == nullptr) metadata.Fail("Private", "expected an array");
  for (size_t i = 0; keys != nullptr && i < keys->size(); ++i)
    hidden.insert(metadata.TextIn("Private", &(*keys)[i]));
  const Fields fields = metadata.Inner("Fields");
  PutBig<uint32_t>(out, fields.all().size());
  for (const auto& [text, value] : fields.all()) {
    const std::string key = BytesOf(text);
    const std::string bytes = fields.TextIn(text, &value);
    if (key.size() > UINT16_MAX) metadata.Fail("Fields", "a key is longer than 65,535 bytes");
    PutBig<uint16_t>(out, key.size());
    out += key;
    PutBig<uint32_t>(out, bytes.size());
    out += bytes;
    if (form == kFormWithPrivate) PutBig<uint8_t>(out, hidden.count(key));
  }
}

}  // namespace

absl::Status ReadMetadata(ByteReader& in, NodeHolders& holders, BlockNote& note) {
  const uint8_t form = note.metadata_form = in.Big<uint8_t>();
  if (form > kFormWithPrivate) return Invalid("its metadata is of version {}", form);
  for (int left = form == 0 ? 0 : in.Big<uint16_t>(); left > 0; --left) {
    const auto node = in.Big<uint16_t>();
    Document fields;
    Array hidden;
    for (auto count = in.Big<uint32_t>(); count > 0 && in.ok(); --count) {
      std::string key = TextOf(in.Take(in.Big<uint16_t>()));
      std::string value = TextOf(in.Take(in.Big<uint32_t>()));
      if (form == kFormWithPrivate && in.Big<uint8_t>() == 1) hidden.emplace_back(key);
      fields.Append(std::move(key), std::move(value));
    }
    WK_ASSIGN_OR_RETURN(Document inventory, ReadInventory(in));
    Document metadata;
    metadata.Append("Fields", std::move(fields));
    if (!hidden.empty()) metadata.Append("Private", std::move(hidden));
    if (!inventory.empty()) metadata.Append("Inventory", std::move(inventory));
    WK_RETURN_IF_ERROR(AddComponent(holders, node, "NodeMetadata", std::move(metadata)));
  }
  return absl::OkStatus();
}

absl::Status WriteMetadata(const NodeHolders& holders, const BlockNote& note, std::string& out) {
  absl::Status fault;
  auto nodes = With("NodeMetadata", holders, fault);
  // The game's order is by x, then y, then z.
  std::ranges::sort(nodes, {}, [](const auto& each) {
    return std::tuple(each.first & 15, each.first >> 4 & 15, each.first >> 8);
  });
  uint8_t form = note.metadata_form;
  if (form == 0 && !nodes.empty()) form = note.version < 28 ? 1 : kFormWithPrivate;
  for (const auto& [node, metadata] : nodes) {
    if (metadata.Find("Private") != nullptr) form = kFormWithPrivate;
  }
  PutBig(out, form);
  if (form != 0) PutBig<uint16_t>(out, nodes.size());
  for (const auto& [node, metadata] : nodes) {
    metadata.Only({"Fields", "Private", "Inventory"});
    PutBig(out, node);
    WriteFields(metadata, form, out);
    WriteInventory(metadata.Inner("Inventory"), out);
  }
  if (out.size() > kMaxBlockBytes)
    return Invalid("larger than the limit of {} MiB for a map block", kMaxBlockBytes >> 20);
  return fault;
}

absl::Status ReadTimers(ByteReader& in, NodeHolders& holders, BlockNote& note) {
  if (const auto size = in.Big<uint8_t>(); in.ok() && size != kTimerBytes)
    return Invalid("its timers have {} bytes each", size);
  const auto count = in.Big<uint16_t>();
  if (count > kBlockNodes) return Invalid("it has {} timers", count);
  for (int i = 0; i < count && in.ok(); ++i) {
    const uint16_t node = note.timer_order.emplace_back(in.Big<uint16_t>());
    WK_RETURN_IF_ERROR(
        AddComponent(holders, node, "NodeTimer",
                     {{"TimeoutMillis", in.Big<int32_t>()}, {"ElapsedMillis", in.Big<int32_t>()}}));
  }
  if (std::ranges::is_sorted(note.timer_order)) note.timer_order.clear();
  return absl::OkStatus();
}

absl::Status WriteTimers(const NodeHolders& holders, const BlockNote& note, std::string& out) {
  absl::Status fault;
  auto nodes = With("NodeTimer", holders, fault);
  std::map<uint16_t, size_t> places;
  for (const uint16_t node : note.timer_order) places.emplace(node, places.size());
  std::ranges::stable_sort(nodes, {}, [&places](const auto& each) {
    return places.contains(each.first) ? places.at(each.first) : SIZE_MAX;
  });
  PutBig(out, kTimerBytes);
  PutBig<uint16_t>(out, nodes.size());
  for (const auto& [node, timer] : nodes) {
    timer.Only({"TimeoutMillis", "ElapsedMillis"});
    PutBig(out, node);
    for (const char* key : {"TimeoutMillis", "ElapsedMillis"})
      PutBig(out, static_cast<int32_t>(timer.Number(key, INT32_MIN, INT32_MAX)));
  }
  return fault;
}

}  // namespace worldkeep::luanti
