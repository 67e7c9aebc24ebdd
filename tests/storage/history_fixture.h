// Small columns whose content is easy to tell, and jobs that are waited for.
#pragma once

#include "compare/past_reader.h"
#include "tests/storage/universe_fixture.h"
#include "tests/support/run_job.h"

namespace worldkeep {

class HistoryTest : public UniverseTest {
 protected:
  // The digits of `value` go to the head and to two records. With a middle digit of 0 there is only
  // one.
  static Document Marked(int value) {
    Document components = {{"BlockChunk", Document{{"Mark", value % 10}}}, {"Mark", value / 100}};
    if (value / 10 % 10 != 0)
      components.Append("EnvironmentChunk", Document{{"Mark", value / 10 % 10}});
    return {{"Components", std::move(components)}};
  }

  static int MarkOf(const StoredObject& column) {
    const Document document = std::get<Document>(column.Unpack().value());
    const Document& components = *document.Get<Document>("Components");
    const auto digit = [&](const char* name) {
      return components.Find(name) == nullptr
                 ? 0
                 : *components.Get<Document>(name)->Get<int32_t>("Mark");
    };
    return *components.Get<int32_t>("Mark") * 100 + digit("EnvironmentChunk") * 10 +
           digit("BlockChunk");
  }

  // Whatever is there. With no document it deletes.
  Write Writing(const Address& address, std::optional<Document> document) {
    return {
        address, universe->LoadOne(address)->revision,
        document ? PackObject(address.kind, *std::move(document)).value() : std::vector<Record>()};
  }
  Revision Set(const Address& address, std::optional<Document> document) {
    return universe->Commit({"builder", {Writing(address, std::move(document))}}).value();
  }
  Revision Set(const std::string& world, int x, int value) {
    return Set(Address::Column(world, {x, 0}), Marked(value));
  }

  absl::StatusOr<int> Get(const std::string& world, int x, Revision as_of = {}) {
    WK_ASSIGN_OR_RETURN(LoadCursor cursor,
                        universe->StartLoad(std::vector{Address::Column(world, {x, 0})}, as_of));
    const StoredObject column = cursor.Next([](RecordId) { return true; });
    WK_RETURN_IF_ERROR(column.status);
    return MarkOf(column);
  }

  Document Content(const Address& address) {
    return std::get<Document>(universe->LoadOne(address)->Unpack().value());
  }
  Revision Now() { return universe->Describe()->revision; }

  void TrimAll() {
    Pass(universe->DescribeHistory().limits.age);
    CollectGarbage();
  }

  absl::StatusOr<Job> RunOrder(const JobOrder& order, bool dry_run = false) {
    return RunToEnd(*universe, {Uuid::Random(), order, "admin", dry_run});
  }
};

}  // namespace worldkeep
