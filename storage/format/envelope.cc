#include "storage/format/envelope.h"

#include <xxhash.h>

#include "storage/format/keys.h"
#include "util/byte_io.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

uint64_t Checksum(std::string_view key, std::string_view rest) {
  return XXH3_64bits_withSeed(rest.data(), rest.size(), XXH3_64bits(key.data(), key.size()));
}

}  // namespace

Mutation Seal(std::string key, uint64_t revision, std::string_view content) {
  std::string value(sizeof(uint64_t), '\0');
  PutVarint(value, revision);
  value += content;
  StoreLittle(value.data(), 0, Checksum(key, std::string_view(value).substr(sizeof(uint64_t))));
  return {std::move(key), std::move(value)};
}

absl::StatusOr<Envelope> Unseal(std::string_view key, std::string value) {
  ByteReader reader(value);
  const auto checksum = reader.Little<uint64_t>();
  if (checksum != Checksum(key, reader.rest())) return DataLoss("its checksum does not match");
  const uint64_t revision = reader.Varint();
  value.erase(0, value.size() - reader.rest().size());
  return Envelope{revision, std::move(value)};
}

absl::StatusOr<std::optional<Envelope>> GetSealed(const EngineSnapshot& snapshot,
                                                  std::string_view key) {
  WK_ASSIGN_OR_RETURN(std::optional<std::string> value, snapshot.Get(key));
  if (!value) return std::nullopt;
  return Unseal(key, *std::move(value));
}

absl::StatusOr<std::optional<Envelope>> ReadVersion(const EngineSnapshot& snapshot,
                                                    const std::string& key, uint64_t revision) {
  std::optional<std::string> first;
  WK_RETURN_IF_ERROR(snapshot.Scan(VersionKey(key, revision + 1), VersionKey(key, UINT64_MAX),
                                   [&first](auto, std::string_view value) {
                                     first = value;
                                     return false;
                                   }));
  if (!first) return std::nullopt;
  WK_ASSIGN_OR_RETURN(Envelope envelope, Unseal(key, *std::move(first)));
  if (envelope.revision > revision) return std::nullopt;
  return envelope;
}

absl::Status ScanSealed(const EngineSnapshot& snapshot, std::string_view space,
                        absl::FunctionRef<absl::Status(std::string_view, const Envelope&)> visit) {
  absl::Status status;
  status.Update(snapshot.Scan(space, KeyAfter(space), [&](auto key, auto value) {
    const absl::StatusOr<Envelope> envelope = Unseal(key, std::string(value));
    status = envelope.ok() ? visit(key, *envelope) : envelope.status();
    return status.ok();
  }));
  return status;
}

}  // namespace worldkeep
