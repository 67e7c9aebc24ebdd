// Answering with a list, as much at a time as any client takes in one message.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {

// A page is named by the position of its first entry. `add` puts an entry into the response, and
// returns its message.
template <class T, class Response, class Add>
absl::Status FillPage(const std::vector<T>& all, const std::string& page, size_t max_bytes,
                      Response& response, Add add) {
  size_t next = 0;
  if (!page.empty() && !absl::SimpleAtoi(page, &next))
    return Invalid("page: is not a next_page of this call");
  for (size_t bytes = 0; next < all.size() && bytes < max_bytes; ++next)
    bytes += add(all[next])->ByteSizeLong();
  if (next < all.size()) response.set_next_page(std::to_string(next));
  return absl::OkStatus();
}

}  // namespace worldkeep
