// Sealing and reading the structs of proto/storage.capnp.
#pragma once

#include "codecs/capnp_io.h"
#include "records/records.h"
#include "storage/format/envelope.h"
#include "util/errors.h"
#include "worldkeep/proto/storage.capnp.h"

namespace worldkeep {

template <class Root, class Fill>
Mutation Build(std::string key, uint64_t revision, const Fill& fill) {
  capnp::MallocMessageBuilder message;
  fill(message.initRoot<Root>());
  return Seal(std::move(key), revision, WriteMessage(message));
}

template <class Root, class T, class Fill>
absl::StatusOr<T> Parse(const Envelope& envelope, const Fill& fill) {
  T entry;
  const absl::Status status =
      ReadMessage(envelope.content, kMaxObjectBytes, [&](capnp::MessageReader& message) {
        fill(message.getRoot<Root>(), entry);
        return absl::OkStatus();
      });
  if (!status.ok()) return DataLoss("{}", MessageOf(status));
  return entry;
}

inline std::string ToString(capnp::Text::Reader text) { return {text.begin(), text.size()}; }

// Zero unless there are 16 bytes.
inline Uuid ToUuid(capnp::Data::Reader data) {
  return data.size() == sizeof(Uuid) ? Uuid::FromBytes(FromData(data)) : Uuid();
}

}  // namespace worldkeep
