// One backup as a universe. What is missing or damaged in it reads as DATA_LOSS.
#pragma once

#include <string>

#include "backup/manifest.h"

namespace worldkeep::backup {

class BackupReader final : public RecordReader {
 public:
  // The packs must outlive it.
  BackupReader(const Packs& packs, Manifest manifest)
      : packs_(packs), manifest_(std::move(manifest)) {}

  // Has a world appear under another name, in place of any world of that name.
  void Alias(const std::string& world, const std::string& name);

  absl::StatusOr<Revision> Load(const Selection& selection, const std::stop_token& stop,
                                const Sink& sink) override;
  absl::StatusOr<Listing> List(const ListRequest& request) override;
  absl::StatusOr<UniverseInfo> Describe() override;

 private:
  absl::Status Named(const absl::Status& status) const;

  const Packs& packs_;
  Manifest manifest_;
};

}  // namespace worldkeep::backup
