#include <condition_variable>
#include <future>
#include <set>

#include "codecs/inspect.h"
#include "tests/storage/conformance.h"
#include "worldkeep/chunks/cell.h"

namespace worldkeep {
namespace {

using Cells = std::map<int32_t, std::string>;  // the block of each that ticks

// What a column comes to, for each kind of reader. Zeros stand for an absent one.
struct Digest {
  uint64_t whole = 0;
  uint64_t lowest = 0;  // sections 0 and 1
  Cells ticking{};
};
using Digests = std::map<ColumnPos, Digest>;

constexpr Heights kLowest{0, 1};

uint64_t HashOfLowest(const Holder<ChunkStore>& column) {
  Array parts;
  for (const auto& [y, section] : column.Get<ChunkColumn>()->sections) {
    if (kLowest.Contains(y)) parts.emplace_back(section.Encode());
  }
  return ContentHash(parts);
}

Digest DigestOf(const Holder<ChunkStore>& column) {
  Digest digest{ContentHash(column.Encode()), HashOfLowest(column)};
  for (const auto& [y, section] : column.Get<ChunkColumn>()->sections) {
    const BlockSection& blocks = *section.Get<BlockSection>();
    for (const int cell : blocks.ticking.Cells())
      digest.ticking[y * kSectionCells + cell] = blocks.blocks.Get(cell);
  }
  return digest;
}

// Keeps a reader's copy as it is at each mark.
template <class Copy>
class Marks {
 public:
  void Add(uint64_t revision, const Copy& copy, bool complete) {
    const std::lock_guard lock(mutex_);
    all_.emplace_back(revision, copy);
    reached_ = complete ? revision : 0;
    changed_.notify_all();
  }

  std::vector<std::pair<uint64_t, Copy>> Until(uint64_t revision) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return reached_ >= revision; });
    return all_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::pair<uint64_t, Copy>> all_;
  uint64_t reached_ = 0;
};

// Commits random changes to a few columns at a time, and knows each revision without asking.
class Writer {
 public:
  Writer(WorldStorage& storage, Random& random) : storage_(storage), random_(random) {}

  void Step() {
    Changes changes;
    std::set<ColumnPos> chosen;
    for (int i = random_.Between(1, 3); i > 0; --i)
      chosen.insert({random_.Between(-2, 2), random_.Between(-1, 1)});
    for (const ColumnPos at : chosen) {
      const Revision read = columns_.contains(at) ? revision_ : Revision();
      if (read != Revision() && random_.OneIn(8)) {
        changes.Delete(Address::Column("w", at), read);
        columns_.erase(at);
        now_.erase(at);
        continue;
      }
      Holder<ChunkStore>& column =
          columns_.try_emplace(at, Schema::Default().NewColumn()).first->second;
      Change(column);
      changes.PutColumn("w", at, column, read);
      now_[at] = DigestOf(column);
    }
    ASSERT_OK_AND_ASSIGN(revision_, storage_.Commit(std::move(changes)).Get());
    history_[revision_.number] = now_;
  }

  uint64_t revision() const { return revision_.number; }
  Digests At(uint64_t revision) const {
    return history_.contains(revision) ? history_.at(revision) : Digests();
  }

 private:
  void Change(Holder<ChunkStore>& column) {
    const BlockPos cell{random_.Between(0, 1), random_.Between(-1, 2) * 32, 0};
    ASSERT_OK(SetBlock(Schema::Default(), column, cell, std::to_string(++count_)));
    auto& sections = column.Get<ChunkColumn>()->sections;
    sections.at(cell.y >> 5).Get<BlockSection>()->ticking.Set(cell.x, random_.OneIn(2));
    if (random_.OneIn(6)) sections.at(random_.Between(0, 2)) = Schema::Default().NewSection();
    if (random_.OneIn(3)) column.Get<EntityChunk>()->entities.resize(random_.Between(0, 2));
  }

  WorldStorage& storage_;
  Random& random_;
  std::map<ColumnPos, Holder<ChunkStore>> columns_;
  Digests now_;
  std::map<uint64_t, Digests> history_;
  Revision revision_;
  int count_ = 0;
};

using Hashes = std::map<ColumnPos, uint64_t>;

ViewSink Recorder(Marks<Hashes>& marks, bool lowest) {
  return [&marks, lowest, copy = Hashes()](absl::StatusOr<ViewUpdate> update) mutable {
    ASSERT_OK(update);
    for (const ColumnPos at : update->unloaded) copy.erase(at);
    for (const auto& [at, column] : update->columns) {
      ASSERT_TRUE(column.ok() || absl::IsNotFound(column.status())) << column.status();
      copy[at] = !column.ok() ? 0 : lowest ? HashOfLowest(*column) : ContentHash(column->Encode());
      if (!column.ok() || !lowest) continue;
      EXPECT_EQ(column->Get<ChunkColumn>()->sections.size(), 2);
      EXPECT_EQ(RevisionOf(*column), Revision());
    }
    marks.Add(update->revision.number, copy, update->complete);
  };
}

TickingSink Recorder(Marks<std::map<ColumnPos, Cells>>& marks) {
  return
      [&marks, copy = std::map<ColumnPos, Cells>()](absl::StatusOr<TickingUpdate> update) mutable {
        ASSERT_OK(update);
        if (update->afresh) copy.clear();
        for (const TickingColumn& column : update->columns) {
          Cells& cells = copy[column.position];
          if (column.whole) cells.clear();
          for (const int32_t cell : column.stopped) EXPECT_EQ(cells.erase(cell), 1);
          for (size_t i = 0; i < column.started.size(); ++i)
            cells[column.started[i]] = column.details.at(i).block;
          if (cells.empty()) copy.erase(column.position);
        }
        if (update->mark) marks.Add(update->mark->number, copy, true);
      };
}

TEST_P(Conformance, GapFreeEachCopyEqualsTheStoreAtEveryMarkUnderWritesMovesAndReconnects) {
  Marks<Hashes> whole;
  Marks<Hashes> lowest;
  Marks<std::map<ColumnPos, Cells>> ticking;
  Writer writer(*storage, random);
  for (int i = 0; i < 10; ++i) writer.Step();
  constexpr Area kTickingArea{{-1, -1}, {2, 0}};
  const auto whole_views = storage->WatchViews("w", Recorder(whole, false));
  const auto lowest_views = storage->WatchViews("w", Recorder(lowest, true));
  const auto cells = storage->WatchTicking({"w", kTickingArea, true}, Recorder(ticking));
  const auto view = [&](Heights heights) {
    return ColumnView{{random.Between(-3, 3), 0}, random.Between(0, 2), heights};
  };
  for (int step = 1; step <= 300; ++step) {
    if (random.OneIn(6)) {
      ASSERT_OK(whole_views->SetViews({view({}), view({})}));
      ASSERT_OK(lowest_views->SetViews({view(kLowest)}));
    }
    writer.Step();
    if (step % 60 == 0) RestartService();
    if (step % 60 == 30) ticking.Until(writer.revision());
  }
  ASSERT_OK(whole_views->SetViews({{{0, 0}, 2}}));
  writer.Step();

  for (auto [marks, hash] :
       {std::pair(&whole, &Digest::whole), std::pair(&lowest, &Digest::lowest)}) {
    const auto all = marks->Until(writer.revision());
    EXPECT_GT(all.size(), 20);
    for (const auto& [revision, copy] : all) {
      Digests stored = writer.At(revision);
      for (const auto& [at, seen] : copy)
        ASSERT_EQ(seen, stored[at].*hash) << "revision " << revision;
    }
  }
  EXPECT_EQ(whole.Until(writer.revision()).back().second.size(), 25);
  for (const auto& [revision, copy] : ticking.Until(writer.revision())) {
    std::map<ColumnPos, Cells> expected;
    for (const auto& [at, digest] : writer.At(revision)) {
      if (kTickingArea.Contains(at) && !digest.ticking.empty()) expected[at] = digest.ticking;
    }
    ASSERT_EQ(copy, expected) << "revision " << revision;
  }
}

TEST_P(Conformance, AStreamEndsWithItsWorld) {
  std::promise<absl::Status> end;
  Marks<Hashes> marks;
  const auto views = storage->WatchViews("w", [&](absl::StatusOr<ViewUpdate> update) {
    update.ok() ? marks.Add(1, {}, update->complete) : end.set_value(update.status());
  });
  EXPECT_FAILS(views->SetViews({{{}, 65}}), Code::kInvalidArgument, "limits of 0 and 64");
  ASSERT_OK(views->SetViews({{{INT32_MAX, INT32_MIN}, 1}}));
  marks.Until(1);
  ASSERT_OK(storage->DeleteWorld("w").Get());
  ASSERT_OK(storage->CreateWorld("w").Get());
  EXPECT_FAILS(end.get_future().get(), Code::kFailedPrecondition, "has been deleted");
}

}  // namespace
}  // namespace worldkeep
