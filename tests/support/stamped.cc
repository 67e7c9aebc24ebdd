#include "tests/support/stamped.h"

#include <random>

#include "chunks/column_access.h"
#include "util/text.h"

namespace worldkeep {
namespace {

constexpr std::string_view kPrefix = "stamp ";

Document Bulk(int64_t stamp, size_t size) {
  std::mt19937 random(1);
  std::string noise(size, '\0');
  for (char& byte : noise) byte = static_cast<char>(random());
  return {{"Value", StampText(stamp)}, {"Noise", Bytes(std::move(noise))}};
}

}  // namespace

std::string StampText(int64_t stamp) { return std::string(kPrefix) + std::to_string(stamp); }

std::vector<Record> Stamped(ObjectKind kind, int64_t stamp, size_t noise) {
  Document holder = kind == ObjectKind::kColumn ? Schema::Default().NewColumn().Encode()
                                                : Document{{"Components", Document()}};
  Document& components = *holder.Get<Document>("Components");
  components.Append("Stamp", Document{{"Value", StampText(stamp)}});
  components.Append("Bulk", Bulk(stamp, noise));
  return PackObject(kind, std::move(holder)).value();
}

absl::StatusOr<int64_t> StampOf(const StoredObject& object) {
  absl::StatusOr<Content> content = object.Unpack();
  if (absl::IsNotFound(content.status())) return kAbsentStamp;
  if (absl::IsDataLoss(content.status())) return kDamagedStamp;
  WK_RETURN_IF_ERROR(content.status());
  auto& holder = std::get<Document>(*content);
  const Document* mark = ComponentOf(holder, "Stamp");
  const Document* bulk = ComponentOf(holder, "Bulk");
  const auto* text = mark == nullptr ? nullptr : mark->Get<std::string>("Value");
  const auto* noise = bulk == nullptr ? nullptr : bulk->Get<Bytes>("Noise");
  if (text == nullptr || noise == nullptr || !text->starts_with(kPrefix)) return kWrongStamp;
  const int64_t stamp = ParseInteger<int64_t>(text->substr(kPrefix.size())).value_or(kWrongStamp);
  return *bulk == Bulk(stamp, noise->size()) ? stamp : kWrongStamp;
}

}  // namespace worldkeep
