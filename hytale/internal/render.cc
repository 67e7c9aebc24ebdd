#include "worldkeep/hytale/internal/render.h"

#include "worldkeep/codecs/json.h"
#include "worldkeep/codecs/status.h"
#include "worldkeep/hytale/column_document.h"

namespace worldkeep::hytale {

absl::StatusOr<std::string> Render(const Address& address, Content content) {
  if (const auto* bytes = std::get_if<Bytes>(&content)) return std::string(bytes->view());
  auto& document = std::get<Document>(content);
  auto text = address.kind == ObjectKind::kColumn ? ColumnToBson(std::move(document))
                                                  : ToJson(document, JsonDialect::kHytale);
  if (!text.ok()) return At(address.ToString(), text.status());
  return text;
}

}  // namespace worldkeep::hytale
