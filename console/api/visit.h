// One request of the page: who asks, and what its arguments mean. For one thread.
#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "console/api/json.h"
#include "console/api/visitors.h"
#include "console/tiles/column_index.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::console {

class Visit {
 public:
  Visit(const Request& request, Visitor visitor, std::stop_token stop)
      : request_(request), visitor_(std::move(visitor)), stop_(std::move(stop)) {}

  const Visitor& visitor() const { return visitor_; }
  RemoteStore& store() const { return *visitor_.store; }
  // Of the console.
  const std::stop_token& stop() const { return stop_; }
  std::string author() const;

  bool Has(std::string_view name) const { return request_.arguments.contains(name); }
  // Empty if it is not given.
  std::string Get(std::string_view name) const { return ValueOf(request_.arguments, name); }
  template <class T>
  absl::StatusOr<T> Integer(std::string_view name) const {
    if (const std::optional<T> number = ParseInteger<T>(Get(name))) return *number;
    return Invalid("{} must be a whole number within its limits", name);
  }
  // The height of `slice`, if that is given.
  absl::StatusOr<std::optional<int32_t>> Slice() const;
  // Of `x`, `y` and `z`, each with the suffix.
  absl::StatusOr<BlockPos> Position(const std::string& suffix = "") const;
  // Of `name`. A word finds every name that has it.
  absl::StatusOr<std::string> Pattern() const;
  // Of `group` and `player`.
  absl::StatusOr<Address> Player() const;

  // As it is now.
  absl::StatusOr<const UniverseInfo*> Universe();
  // That of `world`, if the visitor reaches it.
  absl::StatusOr<WorldInfo> World();
  // The revision of that argument, or without it the present.
  absl::StatusOr<Revision> RevisionAt(std::string_view name = "at");
  // The world then, under whatever name it had.
  absl::StatusOr<Moment> MomentAt(std::string_view name = "at");
  absl::StatusOr<StoredObject> Load(Revision as_of, const Address& address) const;

 private:
  const Request& request_;
  Visitor visitor_;
  std::stop_token stop_;
  std::optional<UniverseInfo> universe_;
};

}  // namespace worldkeep::console
