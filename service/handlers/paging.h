// Answering with a list, as much at a time as any client takes in one message.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "util/errors.h"

namespace worldkeep {

inline constexpr size_t kPageBytes = size_t{3} << 20;

// Takes entries for as long as they fit, and always the first.
class PageRoom {
 public:
  explicit PageRoom(size_t bytes = kPageBytes) : room_(bytes) {}

  bool Take(size_t bytes) {
    constexpr size_t kFraming = 6;
    const bool first = taken_ == 0;
    taken_ += bytes + kFraming;
    return first || taken_ <= room_;
  }

 private:
  size_t room_;
  size_t taken_ = 0;
};

// A page is named by the position of its first entry. `fill` makes the message of an entry.
template <class T, class Response, class Entries, class Fill>
absl::Status FillPage(const std::vector<T>& all, const std::string& page, Response& response,
                      Entries& entries, Fill fill, size_t bytes = kPageBytes) {
  size_t next = 0;
  if (!page.empty() && !absl::SimpleAtoi(page, &next))
    return Invalid("page: is not a next_page of this call");
  for (PageRoom room(bytes); next < all.size(); ++next) {
    auto& entry = *entries.Add();
    fill(all[next], entry);
    if (room.Take(entry.ByteSizeLong())) continue;
    entries.RemoveLast();
    response.set_next_page(std::to_string(next));
    break;
  }
  return absl::OkStatus();
}

// Drops the last entries of a list within a message, as far as that would not fit in an answer.
template <class Message, class Entries, class SizeOf>
void TrimToFit(const Message& message, Entries& entries, SizeOf size_of) {
  constexpr size_t kMost = (size_t{4} << 20) - 1024;
  for (size_t bytes = message.ByteSizeLong(); bytes > kMost && !entries.empty();
       entries.RemoveLast())
    bytes -= std::invoke(size_of, entries[entries.size() - 1]);
}

}  // namespace worldkeep
