// What every WorldStorage must do: in this process, and over gRPC to another. It runs on MongoDB
// where the tests have a cluster, and otherwise on RocksDB.
#pragma once

#include <csignal>

#include "client/remote_store.h"
#include "storage/cluster.h"
#include "storage/data_directory.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"
#include "tools/child.h"
#include "util/files.h"
#include "world/new_storage.h"
#include "worldkeep/client/connect.h"
#include "worldkeep/storage/open.h"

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
    // Making a database takes seconds, so the tests have one in turn.
    static const std::optional<std::string> kDatabase = NewDatabase();
    database = kDatabase;
    if (database) Empty(*TakeCluster({*database, true})->engine);
    Reopen();
    ASSERT_OK(storage->CreateWorld("w").Get());
  }

  // A node that is stopped, unlike one that is killed, lets the next test lead at once.
  void TearDown() override {
    storage.reset();
    records.reset();
    if (!database || !service) return;
    service->child->Signal(SIGTERM);
    service->child->Wait();
  }

  static void Empty(Engine& engine) {
    Batch removals;
    for (std::string space = "A"; space <= "Z"; space = KeyAfter(space)) {
      ASSERT_OK(engine.NewSnapshot()->Scan(space, KeyAfter(space), [&](auto key, auto) {
        removals.push_back({std::string(key), std::nullopt});
        return true;
      }));
    }
    ASSERT_OK(engine.Write(removals));
  }

  // Over gRPC this kills the service, so that only what was durable is left.
  void Reopen(const Schema& with = Schema::Default()) {
    storage.reset();
    service.reset();
    if constexpr (kProgram != nullptr) {
      if (GetParam()) StartService("127.0.0.1:0");
      if (service) storage = Connect(service->address, with).value();
    }
    if (service) return;
    if (!database) {
      storage = Open(folder.path(), with).value();
      return;
    }
    const std::shared_ptr<RecordStore> store = OpenHere();
    ASSERT_OK(store->Publish(DefinitionsOf(with, "")));
    storage = NewWorldStorage(store, with, "");
  }

  std::shared_ptr<RecordStore> OpenHere() const {
    if (database) {
      const ClusterOptions cluster{*database, true};
      return OpenCluster(TakeCluster(cluster).value().engine, cluster).value();
    }
    const auto directory = DataDirectory::Open(folder.path(), false, 8 << 20).value();
    return {directory, &directory->universe()};
  }

  void StartService(const std::string& listen) {
    std::vector<std::string> flags;
    if (database) flags = {"--failover-after", "2s"};
    if constexpr (kProgram != nullptr)
      service =
          ServiceProcess::Start(kProgram, database.value_or(folder.path()), flags, listen).value();
  }

  // Gives `storage` a way round it, `records`, for what only an admin's tools do.
  void ReopenWithRecords() {
    using std::chrono::seconds;
    storage.reset();
    if constexpr (kProgram != nullptr) {
      if (service)
        records = RemoteStore::Connect(service->address, {seconds(60), seconds(60)}).value();
    }
    if (!service) records = OpenHere();
    storage = NewWorldStorage(records, Schema::Default(), "game");
  }

  // Kills the service, if there is one, and starts it again under its clients.
  void RestartService() {
    if (!service) return;
    service->child.reset();
    StartService(std::string(service->address));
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
  std::optional<std::string> database;
  std::optional<ServiceProcess> service;
  std::shared_ptr<RecordStore> records;
  std::unique_ptr<WorldStorage> storage;
};

// For what only a service can show.
class ServiceConformance : public Conformance {};

}  // namespace worldkeep
