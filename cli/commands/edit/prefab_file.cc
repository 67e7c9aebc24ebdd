#include "cli/commands/edit/prefab_file.h"

#include <algorithm>

#include "chunks/block_change.h"
#include "util/errors.h"
#include "worldkeep/codecs/standard_codecs.h"

namespace worldkeep::cli {
namespace {

constexpr int32_t kVersion = 8;
// What the game takes a prefab without one for.
constexpr int32_t kUnstatedBlockIdVersion = 8;

// Reads the fields of one document, and keeps the first failure.
class Fields {
 public:
  Fields(const Value& value, std::vector<std::string>& unknown)
      : fields_(value.As<Document>()), unknown_(unknown) {
    if (fields_ == nullptr) status_ = detail::Expected("a document");
  }

  const Value* Take(const char* key, bool required) {
    taken_.emplace_back(key);
    const Value* value = fields_ == nullptr ? nullptr : fields_->Find(key);
    if (value != nullptr && value->is_null()) value = nullptr;
    if (value == nullptr && required) status_.Update(AtKey(key, Invalid("is missing")));
    return value;
  }

  int32_t Number(const char* key, int64_t least, int64_t most, bool required = false) {
    const Value* value = Take(key, required);
    const absl::StatusOr<int64_t> number =
        value == nullptr ? 0 : detail::ReadInteger(*value, least, most);
    status_.Update(AtKey(key, number.status()));
    return static_cast<int32_t>(number.value_or(0));
  }

  BlockPos Position(const char* x, const char* y, const char* z, bool required) {
    constexpr int kFarthest = 1 << 20;
    return {Number(x, -kFarthest, kFarthest, required), Number(y, -kFarthest, kFarthest, required),
            Number(z, -kFarthest, kFarthest, required)};
  }

  std::string Name() {
    const Value* value = Take("name", true);
    const std::string* text = value == nullptr ? nullptr : value->As<std::string>();
    if (text == nullptr || text->empty()) status_.Update(AtKey("name", detail::Expected("a name")));
    if (text != nullptr && (text->starts_with(' ') || text->ends_with(' ')))
      status_.Update(AtKey("name", Invalid("begins or ends with a space")));
    return text == nullptr ? "" : *text;
  }

  void Each(const char* key, bool required, absl::FunctionRef<absl::Status(const Value&)> read) {
    const Value* value = Take(key, required);
    const Array* list = value == nullptr ? nullptr : value->As<Array>();
    if (value != nullptr && list == nullptr)
      status_.Update(AtKey(key, detail::Expected("an array")));
    for (size_t i = 0; list != nullptr && i < list->size() && status_.ok(); ++i)
      status_ = AtKey(key, AtIndex(i, read((*list)[i])));
  }

  absl::Status Finish() {
    for (size_t i = 0; status_.ok() && i < fields_->fields().size(); ++i) {
      const Field& field = fields_->fields()[i];
      if (fields_->Find(field.key) != &field.value)
        return AtKey(field.key, Invalid("is there twice"));
      if (field.key != "$Comment" && std::ranges::count(taken_, field.key) == 0 &&
          std::ranges::count(unknown_, field.key) == 0)
        unknown_.push_back(field.key);
    }
    return status_;
  }

 private:
  const Document* fields_;
  std::vector<std::string>& unknown_;
  std::vector<std::string_view> taken_;
  absl::Status status_;
};

absl::StatusOr<Document> HolderIn(const Value& value) {
  const auto* holder = value.As<Document>();
  if (holder == nullptr || holder->Get<Document>("Components") == nullptr)
    return detail::Expected("{\"Components\": {...}}");
  return *holder;
}

}  // namespace

Document Prefab::ToDocument() const {
  const auto place = [](BlockPos at, const std::string& name) {
    return Document{{"x", at.x}, {"y", at.y}, {"z", at.z}, {"name", name}};
  };
  Array block_list;
  for (const Block& block : blocks) {
    Document entry = place(block.at, block.name);
    for (const auto& [key, number] : {std::pair<const char*, int32_t>("support", block.support),
                                      {"filler", block.filler},
                                      {"rotation", block.rotation}}) {
      if (number != 0) entry.Append(key, number);
    }
    if (block.components) entry.Append("components", *block.components);
    block_list.emplace_back(std::move(entry));
  }
  Array fluid_list;
  for (const auto& [at, fluid] : fluids)
    fluid_list.emplace_back(place(at, fluid.name)).As<Document>()->Append("level", fluid.level);
  Document document = {{"version", kVersion},
                       {"blockIdVersion", block_id_version},
                       {"anchorX", anchor.x},
                       {"anchorY", anchor.y},
                       {"anchorZ", anchor.z}};
  document.Append("blocks", std::move(block_list));
  if (!fluids.empty()) document.Append("fluids", std::move(fluid_list));
  if (!entities.empty()) document.Append("entities", Array(entities.begin(), entities.end()));
  return document;
}

absl::StatusOr<Prefab> Prefab::FromDocument(const Document& document) {
  Prefab prefab;
  const Value root(document);
  Fields file(root, prefab.unknown_keys);
  const int32_t version = file.Number("version", 0, INT32_MAX, true);
  if (version > kVersion)
    return Unimplemented("is a prefab of version {}, and worldkeep reads version {}", version,
                         kVersion);
  if (version != 0 && version < kVersion)
    return FailedPrecondition(
        "is a prefab of version {}; have the game save it again, as version {}", version, kVersion);
  prefab.block_id_version = file.Take("blockIdVersion", false) == nullptr
                                ? kUnstatedBlockIdVersion
                                : file.Number("blockIdVersion", 0, INT32_MAX);
  prefab.anchor = file.Position("anchorX", "anchorY", "anchorZ", false);
  file.Each("blocks", true, [&prefab](const Value& value) -> absl::Status {
    Fields fields(value, prefab.unknown_keys);
    Block& block =
        prefab.blocks.emplace_back(Block{fields.Position("x", "y", "z", true), fields.Name()});
    block.rotation = fields.Number("rotation", 0, UINT8_MAX);
    block.filler = fields.Number("filler", 0, UINT16_MAX);
    block.support = fields.Number("support", 0, Levels::kMax);
    if (const Value* components = fields.Take("components", false)) {
      const absl::StatusOr<Document> holder = HolderIn(*components);
      WK_RETURN_IF_ERROR(AtKey("components", holder.status()));
      block.components = *holder;
    }
    return fields.Finish();
  });
  file.Each("fluids", false, [&prefab](const Value& value) {
    Fields fields(value, prefab.unknown_keys);
    const BlockPos at = fields.Position("x", "y", "z", true);
    prefab.fluids.emplace_back(
        at,
        Fluid{fields.Name(), static_cast<uint8_t>(fields.Number("level", 0, Levels::kMax, true))});
    return fields.Finish();
  });
  file.Each("entities", false, [&prefab](const Value& value) -> absl::Status {
    WK_ASSIGN_OR_RETURN(prefab.entities.emplace_back(), HolderIn(value));
    return absl::OkStatus();
  });
  WK_RETURN_IF_ERROR(file.Finish());
  return prefab;
}

}  // namespace worldkeep::cli
