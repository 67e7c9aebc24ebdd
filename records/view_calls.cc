#include "records/view_calls.h"

#include "chunks/column_access.h"
#include "util/errors.h"

namespace worldkeep {

absl::Status CheckViews(const std::vector<ColumnView>& views) {
  constexpr size_t kMaxCounted = 4 * kMaxStreamColumns;
  size_t counted = 0;
  for (const ColumnView& view : views) {
    if (view.radius < 0 || view.radius > kMaxViewRadius) {
      return Invalid("a radius of {} is outside the limits of 0 and {}", view.radius,
                     kMaxViewRadius);
    }
    if (view.heights.min > view.heights.max)
      return Invalid("a view's lowest section is above its highest");
    counted += (2 * view.radius + 1) * (2 * view.radius + 1);
  }
  if (counted <= kMaxCounted) return absl::OkStatus();
  return Invalid("the views add up to {} columns, beyond the limit of {}", counted, kMaxCounted);
}

absl::StatusOr<Document> UnpackHeights(const StoredObject& column, Heights heights) {
  WK_ASSIGN_OR_RETURN(Content content, column.Unpack());
  Document document = std::get<Document>(std::move(content));
  if (heights != Heights()) KeepSections(document, std::bind_front(&Heights::Contains, heights));
  return document;
}

}  // namespace worldkeep
