#include "worldkeep/codecs/codec.h"

#include <algorithm>
#include <deque>
#include <list>
#include <unordered_map>

#include "codecs/inspect.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::detail {
namespace {

constexpr size_t kNone = SIZE_MAX;

// Each key's first position.
std::unordered_map<std::string_view, size_t> IndexKeys(const Document& document) {
  std::unordered_map<std::string_view, size_t> index;
  for (size_t i = 0; i < document.fields().size(); ++i) index.emplace(document.fields()[i].key, i);
  return index;
}

Document ApplyToFields(const Document& stored, const Document& before, Document after) {
  const auto in_stored = IndexKeys(stored);
  const auto in_before = IndexKeys(before);
  const auto in_after = IndexKeys(after);
  Document result;
  for (size_t i = 0; i < stored.fields().size(); ++i) {
    const Field& field = stored.fields()[i];
    const auto old = in_before.find(field.key);
    const auto now = in_after.find(field.key);
    if (now == in_after.end()) {
      if (old == in_before.end()) result.fields().push_back(field);  // unknown to the codec
    } else if (in_stored.at(field.key) != i) {
      result.fields().push_back(field);  // a repeated key, which codecs do not read
    } else {
      Value value = std::move(after.fields()[now->second].value);
      if (old != in_before.end()) {
        value = ApplyChanges(field.value, before.fields()[old->second].value, std::move(value));
      }
      result.Append(field.key, std::move(value));
    }
  }
  for (Field& field : after.fields()) {
    if (in_stored.contains(field.key)) continue;
    const auto old = in_before.find(field.key);
    const bool still_default =
        old != in_before.end() && before.fields()[old->second].value == field.value;
    if (!still_default) result.Append(field.key, std::move(field.value));
  }
  return result;
}

size_t EqualFields(const Value& a, const Value& b) {
  const auto* x = a.As<Document>();
  const auto* y = b.As<Document>();
  if (x == nullptr || y == nullptr) return 0;
  return std::ranges::count_if(x->fields(), [&](const Field& field) {
    const Value* other = y->Find(field.key);
    return other != nullptr && *other == field.value;
  });
}

// For each element of `after`, the position of the element of `before` that it came from, or kNone.
// Unchanged elements are found wherever they moved; a changed one takes the most alike of the rest.
std::vector<size_t> TraceElements(const Array& before, const Array& after) {
  std::unordered_map<uint64_t, std::deque<size_t>> by_hash;
  for (size_t i = 0; i < before.size(); ++i) by_hash[ContentHash(before[i])].push_back(i);
  std::vector<size_t> origins(after.size(), kNone);
  std::vector<bool> taken(before.size());
  for (size_t i = 0; i < after.size(); ++i) {
    const auto same = by_hash.find(ContentHash(after[i]));
    if (same == by_hash.end() || same->second.empty()) continue;
    origins[i] = same->second.front();
    taken[origins[i]] = true;
    same->second.pop_front();
  }

  constexpr int kLookAhead = 64;  // keeps a long list from taking quadratic time
  std::list<size_t> rest;
  for (size_t i = 0; i < before.size(); ++i) {
    if (!taken[i]) rest.push_back(i);
  }
  for (size_t i = 0; i < after.size() && !rest.empty(); ++i) {
    if (origins[i] != kNone) continue;
    auto best = before.size() == after.size() ? rest.begin() : rest.end();
    size_t best_score = 0;
    auto candidate = rest.begin();
    for (int n = 0; n < kLookAhead && candidate != rest.end(); ++n, ++candidate) {
      if (const size_t score = EqualFields(after[i], before[*candidate]); score > best_score) {
        best = candidate;
        best_score = score;
      }
    }
    if (best == rest.end()) continue;
    origins[i] = *best;
    rest.erase(best);
  }
  return origins;
}

}  // namespace

Value ApplyChanges(const Value& stored, const Value& before, Value after) {
  if (after == before) return stored;
  if (stored == before) return after;
  const size_t type = stored.variant().index();
  if (before.variant().index() != type || after.variant().index() != type) return after;
  if (auto* document = after.As<Document>()) {
    return ApplyToFields(*stored.As<Document>(), *before.As<Document>(), std::move(*document));
  }
  if (auto* array = after.As<Array>()) {
    const Array& stored_array = *stored.As<Array>();
    const Array& before_array = *before.As<Array>();
    if (stored_array.size() != before_array.size()) return after;
    const std::vector<size_t> origins = TraceElements(before_array, *array);
    for (size_t i = 0; i < array->size(); ++i) {
      if (origins[i] == kNone) continue;
      (*array)[i] =
          ApplyChanges(stored_array[origins[i]], before_array[origins[i]], std::move((*array)[i]));
    }
  }
  return after;
}

std::shared_ptr<const Shape> Share(Shape shape) {
  return std::make_shared<const Shape>(std::move(shape));
}

AnyCodec Named(AnyCodec codec, std::string name) {
  Shape shape = *codec.shape;
  shape.name = std::move(name);
  codec.shape = Share(std::move(shape));
  return codec;
}

absl::Status CheckKey(std::string_view key) {
  if (!key.empty() && key[0] >= 'A' && key[0] <= 'Z' && Printable(key) == key) {
    return absl::OkStatus();
  }
  return Invalid("\"{}\" must be printable and start with an uppercase letter", Printable(key));
}

absl::Status CheckStoredKey(std::string_view key) {
  if (!key.empty() && Printable(key) == key) return absl::OkStatus();
  return Invalid("\"{}\" must be printable, and not empty", Printable(key));
}

}  // namespace worldkeep::detail
