// Whether the live components of a unit can be saved, and read again afterwards. Threads may share
// a check.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "records/published.h"
#include "world/objects/transfers.h"

namespace worldkeep {

// Calls `visit` with each live, saved component of a unit and the holder that has it. Of terrain
// those are the column's, its block entities', and those of `sections`.
void ForEachValue(UnitId id, SaveUnit::Kind kind, const detail::AnyHolder& value,
                  const std::vector<int32_t>& sections,
                  absl::FunctionRef<void(const Touch&, const detail::AnyHolder&)> visit);

// The holder of that part of a unit. Null if there is none.
const detail::AnyHolder* HolderAt(const detail::AnyHolder& value, const Touch& at);

// By the component's own codec.
absl::Status CheckReadable(const detail::ComponentDefinition& component, const Value& value);

// The same, and by all that storage asks of a value.
class ValueCheck {
 public:
  explicit ValueCheck(const std::vector<PublishedComponent>& published = {});

  absl::Status operator()(SaveUnit::Kind kind, const detail::ComponentDefinition& component,
                          const Value& value) const;

 private:
  std::map<std::pair<bool, std::string>, std::vector<Codec<Document>>> published_;
};

}  // namespace worldkeep
