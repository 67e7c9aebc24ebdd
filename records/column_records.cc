#include "records/column_records.h"

#include <algorithm>
#include <deque>
#include <set>

#include "chunks/column_access.h"
#include "chunks/model_form.h"
#include "codecs/inspect.h"
#include "util/byte_io.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

// Anything smaller stays in the layout. A section of air or of one block is; one with cells is not.
constexpr size_t kLargestInline = 768;

constexpr RecordId kLayout{RecordKind::kLayout};
constexpr RecordId kSurface{RecordKind::kSurface};

Value Take(Value& value) { return std::exchange(value, Value()); }

// Adds fields to a list of records, starting a further part when one is full.
class PartWriter {
 public:
  PartWriter(RecordDocuments& records, RecordId first) : records_(records), id_(first) {}

  void Add(std::string key, Value value) {
    const size_t size = key.size() + UnpackedSize(value);
    if (used_ > 0 && used_ + size > kRecordPartBytes) {
      ++id_.part;
      used_ = 0;
    }
    used_ += size;
    records_[id_].Append(std::move(key), std::move(value));
  }

 private:
  RecordDocuments& records_;
  RecordId id_;
  size_t used_ = 0;
};

Document* ModelBlockOf(Document& section) {
  auto* components = ComponentsOf(section);
  Value* block = components == nullptr ? nullptr : components->Find("Block");
  return block != nullptr && IsModelForm("Block", *block) ? block->As<Document>() : nullptr;
}

void SplitSections(Document& column, RecordDocuments& records) {
  for (const auto& [y, section] : SectionsOf(column)) {
    auto* holder = section->As<Document>();
    if (holder == nullptr) continue;
    if (std::optional<Document> ticking = CutTicking(*holder))
      records[{RecordKind::kTicking, y}] = *std::move(ticking);
    if (UnpackedSize(*holder) > kLargestInline) {
      records[{RecordKind::kSection, y}] = std::move(*Take(*section).As<Document>());
    }
  }
}

// Returns the section of each block entity in turn, as int32, or nothing if they rise.
std::string SplitBlockEntities(Document& column, RecordDocuments& records) {
  Document* all = BlockEntitiesOf(column);
  if (all == nullptr) return {};
  std::map<int32_t, PartWriter> writers;
  std::string order;
  bool rising = true;
  for (Field& field : all->fields()) {
    const int32_t y = SectionOfKey(field.key);
    rising = rising && (writers.empty() || writers.rbegin()->first <= y);
    PutLittle(order, y);
    writers.try_emplace(y, records, RecordId{RecordKind::kBlockEntities, y})
        .first->second.Add(std::move(field.key), std::move(field.value));
  }
  *all = Document();
  return rising ? "" : order;
}

void SplitComponents(Document& components, RecordDocuments& records) {
  PartWriter others(records, {RecordKind::kComponents});
  std::set<std::string_view> seen;
  for (Field& field : components.fields()) {
    if (!seen.insert(field.key).second) continue;
    if (field.key == "BlockChunk") {
      records[kSurface].Append(field.key, Take(field.value));
    } else if (field.key == "EnvironmentChunk") {
      records[{RecordKind::kEnvironment}].Append(field.key, Take(field.value));
    } else if (field.key != "ChunkColumn" && UnpackedSize(field.value) > kLargestInline) {
      others.Add(field.key, Take(field.value));
    }
  }
}

// Puts each record back where it was split off.
class Joiner {
 public:
  explicit Joiner(Document column) : column_(std::move(column)) {}

  // Takes the records in the order of their ids. Returns whether this one has a place.
  bool Add(RecordId id, Document record) {
    if (id.section != 0 && !id.in_section()) return false;
    switch (id.kind) {
      case RecordKind::kSurface:
      case RecordKind::kEnvironment:
      case RecordKind::kComponents:
        return AddComponents(std::move(record));
      case RecordKind::kSection: {
        Value* section = Section(id);
        if (section == nullptr || !section->is_null()) return false;
        *section = std::move(record);
        return true;
      }
      case RecordKind::kTicking: {
        Value* section = Section(id);
        return section != nullptr && section->As<Document>() != nullptr &&
               JoinTicking(*section->As<Document>(), std::move(record));
      }
      case RecordKind::kBlockEntities:
        for (Field& field : record.fields())
          block_entities_[id.section].push_back(std::move(field));
        return BlockEntitiesOf(column_) != nullptr;
      case RecordKind::kEntities: {
        Array* entities = EntitiesOf(column_);
        if (entities == nullptr) return false;
        for (Field& field : record.fields()) entities->push_back(std::move(field.value));
        return true;
      }
      default:
        return false;
    }
  }

  // Block entities that `order` does not account for follow the others, section by section.
  Document Finish(std::string_view order) {
    Document* all = BlockEntitiesOf(column_);
    for (ByteReader ys(order); !ys.rest().empty();) {
      const auto queue = block_entities_.find(ys.Little<int32_t>());
      if (queue == block_entities_.end() || queue->second.empty()) continue;
      all->fields().push_back(std::move(queue->second.front()));
      queue->second.pop_front();
    }
    for (auto& [y, queue] : block_entities_) {
      for (Field& field : queue) all->fields().push_back(std::move(field));
    }
    return std::move(column_);
  }

 private:
  bool AddComponents(Document record) {
    auto* components = ComponentsOf(column_);
    for (Field& field : record.fields()) {
      Value* place = components == nullptr ? nullptr : components->Find(field.key);
      if (place == nullptr || !place->is_null()) return false;
      *place = std::move(field.value);
    }
    return true;
  }

  Value* Section(RecordId id) {
    if (sections_.empty()) sections_ = SectionsOf(column_);
    const auto slot = std::ranges::lower_bound(sections_, id.section, {}, &SectionSlot::y);
    return slot != sections_.end() && slot->y == id.section && id.part == 0 ? slot->holder
                                                                            : nullptr;
  }

  Document column_;
  std::vector<SectionSlot> sections_;
  std::map<int32_t, std::deque<Field>> block_entities_;
};

}  // namespace

bool HasTicking(Document& section) {
  return ModelBlockOf(section) != nullptr && ModelBlockOf(section)->Find("Ticking") != nullptr;
}

std::optional<Document> CutTicking(Document& section) {
  if (!HasTicking(section)) return std::nullopt;
  Document* block = ModelBlockOf(section);
  const auto field = std::ranges::find(block->fields(), "Ticking", &Field::key);

  Document ticking;
  ticking.fields().push_back(std::move(*field));
  block->fields().erase(field);
  return ticking;
}

bool JoinTicking(Document& section, Document ticking) {
  Document* block = ModelBlockOf(section);
  if (block == nullptr || ticking.fields().size() != 1 || ticking.Find("Ticking") == nullptr)
    return false;
  block->fields().push_back(std::move(ticking.fields().front()));
  return true;
}

RecordDocuments SplitEntities(Array entities) {
  RecordDocuments records;
  PartWriter writer(records, {RecordKind::kEntities});
  for (Value& entity : entities) writer.Add("", std::move(entity));
  return records;
}

RecordDocuments SplitColumn(Document column) {
  // Every column has a surface record, so that storage can tell a lost head from an absent column.
  RecordDocuments records = {{kSurface, {}}};
  SplitSections(column, records);
  std::string order = SplitBlockEntities(column, records);
  if (Array* entities = EntitiesOf(column))
    records.merge(SplitEntities(std::exchange(*entities, {})));
  if (auto* components = ComponentsOf(column)) SplitComponents(*components, records);

  Document& layout = records[kLayout];
  layout.Append("Column", std::move(column));
  if (!order.empty()) layout.Append("BlockEntityOrder", Bytes(std::move(order)));
  return records;
}

absl::StatusOr<Document> JoinColumn(RecordDocuments records) {
  auto layout = records.extract(kLayout);
  Document* column = layout.empty() ? nullptr : layout.mapped().Get<Document>("Column");
  if (column == nullptr || !records.contains(kSurface)) {
    return Invalid("a column needs a layout record and a surface record");
  }
  Joiner joiner(std::move(*column));
  for (auto& [id, record] : records) {
    if (!joiner.Add(id, std::move(record))) {
      return Invalid("{}: has no place in the column's layout", id.ToString());
    }
  }
  const auto* order = layout.mapped().Get<Bytes>("BlockEntityOrder");
  return joiner.Finish(order == nullptr ? "" : order->view());
}

}  // namespace worldkeep
