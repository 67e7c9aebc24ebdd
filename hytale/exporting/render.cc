#include "hytale/exporting/render.h"

#include "hytale/column/column_document.h"
#include "hytale/column/column_height.h"
#include "util/errors.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::hytale {

absl::StatusOr<Rendered> Render(const Address& address, Content content) {
  if (const auto* bytes = std::get_if<Bytes>(&content)) return Rendered{std::string(bytes->view())};
  auto& document = std::get<Document>(content);
  const bool is_column = address.kind == ObjectKind::kColumn;
  const absl::Status fits = is_column ? CheckSectionsFit(document) : absl::OkStatus();
  if (!fits.ok()) FitSections(document);
  auto bytes =
      is_column ? ColumnToBson(std::move(document)) : ToJson(document, JsonDialect::kHytale);
  WK_RETURN_IF_ERROR(At(address.ToString(), bytes.status()));
  return Rendered{
      *std::move(bytes),
      fits.ok() ? "" : MessageOf(At(address.ToString(), fits)) + "; only 0 to 9 are written"};
}

}  // namespace worldkeep::hytale
