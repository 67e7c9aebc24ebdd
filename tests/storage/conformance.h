// What every WorldStorage must do: in this process, and over gRPC to another.
#pragma once

#include "worldkeep/chunks/internal/files.h"
#include "worldkeep/client/connect.h"
#include "worldkeep/client/internal/remote_store.h"
#include "worldkeep/storage/internal/data_directory.h"
#include "worldkeep/storage/open.h"
#include "worldkeep/tests/support/checks.h"
#include "worldkeep/tests/support/random.h"
#include "worldkeep/tools/child.h"

namespace worldkeep {

// A build with TSan has no service.
#ifdef WORLDKEEP_PROGRAM
inline constexpr const char* kProgram = WORLDKEEP_PROGRAM;
#else
inline constexpr const char* kProgram = nullptr;
#endif

class Conformance : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    Reopen();
    ASSERT_OK(storage->CreateWorld("w").Get());
  }

  // Over gRPC this kills the service, so that only what was durable is left.
  void Reopen(const Schema& with = Schema::Default()) {
    storage.reset();
    service.reset();
    if constexpr (kProgram != nullptr) {
      if (GetParam()) service = ServiceProcess::Start(kProgram, folder.path()).value();
      if (service) storage = Connect(service->address, with).value();
    }
    if (!service) storage = Open(folder.path(), with).value();
  }

  // Gives `storage` a way round it, `records`, for what only an admin's tools do.
  void ReopenWithRecords() {
    using std::chrono::seconds;
    storage.reset();
    if constexpr (kProgram != nullptr) {
      if (service)
        records = RemoteStore::Connect(service->address, {seconds(60), seconds(60)}).value();
    }
    if (!service) {
      const auto directory = DataDirectory::Open(folder.path(), false, 8 << 20).value();
      records = {directory, &directory->universe()};
    }
    storage = std::make_unique<WorldStorage>(records, Schema::Default(), "game");
  }

  // Kills the service, if there is one, and starts it again under its clients.
  void RestartService() {
    if (!service) return;
    service->child.reset();
    if constexpr (kProgram != nullptr)
      service = ServiceProcess::Start(kProgram, folder.path(), {}, service->address).value();
  }

  absl::StatusOr<Revision> Put(ColumnPos at, const Holder<ChunkStore>& column, Revision read = {}) {
    return storage->Commit(Changes().PutColumn("w", at, column, read)).Get();
  }
  absl::StatusOr<Holder<ChunkStore>> Load(ColumnPos at) {
    return storage->LoadColumn("w", at).Get();
  }

  static Holder<ChunkStore> ColumnOfHeight(int16_t height) {
    auto column = Schema::Default().NewColumn();
    column.Get<BlockChunk>()->heights[0] = height;
    return column;
  }

  std::vector<Address> ListAll(ListQuery query) {
    std::vector<Address> all;
    do {
      const AddressPage page = storage->List(query).Get().value();
      all.insert(all.end(), page.addresses.begin(), page.addresses.end());
      query.page = page.next_page;
    } while (!query.page.empty());
    return all;
  }

  Random random;
  Schema modded;
  TemporaryFolder folder = TemporaryFolder::Create().value();
  std::optional<ServiceProcess> service;
  std::shared_ptr<RecordStore> records;
  std::unique_ptr<WorldStorage> storage;
};

}  // namespace worldkeep
