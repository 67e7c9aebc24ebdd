#include "console/api/json.h"

#include "chunks/holder_values.h"
#include "codecs/compact_json.h"
#include "compare/items.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::console {

Value Number(int64_t number) {
  if (std::in_range<int32_t>(number)) return static_cast<int32_t>(number);
  return number;
}

Value Text(std::string_view text) {
  constexpr size_t kLongest = 4096;
  return Printable(text.substr(0, kLongest));
}

Array Texts(const std::vector<std::string>& texts) {
  Array all;
  for (const std::string& text : texts) all.push_back(Text(text));
  return all;
}

Value Time(WallTime time) {
  return time == WallTime() ? Value() : Number((UnixMicros(time) + 999) / 1000);
}

Value Place(std::optional<BlockPos> at) { return at ? Array{at->x, at->y, at->z} : Value(); }

Array Items(const ItemChanges& items) {
  Array all;
  for (const auto& [id, quantity] : items) {
    if (quantity != 0) all.emplace_back(Document{{"id", Text(id)}, {"quantity", Number(quantity)}});
  }
  return all;
}

Array StacksOf(const Address& address, Document& holder) {
  constexpr size_t kMostStacks = 2000;
  Array stacks;
  ForEachHolder(address, holder, [&](const HolderLocation& spot) {
    ForEachValue(spot, [&](const std::string& path, const Value& value) {
      if (const auto stack = StackIn(value);
          stack && !IsInSavedHotbar(path) && stacks.size() < kMostStacks)
        stacks.emplace_back(Document{
            {"id", Text(stack->id)}, {"quantity", Number(stack->quantity)}, {"path", Text(path)}});
    });
  });
  return stacks;
}

Response Json(const Document& document) { return {200, "application/json", CompactJson(document)}; }

Response Failure(const absl::Status& status) {
  using Code = absl::StatusCode;
  static const std::map<Code, int> kStatuses = {
      {Code::kInvalidArgument, 400},    {Code::kUnauthenticated, 401},
      {Code::kPermissionDenied, 403},   {Code::kNotFound, 404},
      {Code::kFailedPrecondition, 409}, {Code::kAlreadyExists, 409},
      {Code::kOutOfRange, 410},         {Code::kAborted, 423},
      {Code::kResourceExhausted, 429},  {Code::kUnavailable, 503},
      {Code::kDeadlineExceeded, 503},   {Code::kCancelled, 503}};
  Response response = Json({{"error", Text(MessageOf(status))}});
  response.status = kStatuses.contains(status.code()) ? kStatuses.at(status.code()) : 500;
  return response;
}

}  // namespace worldkeep::console
