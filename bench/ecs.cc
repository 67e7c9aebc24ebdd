// A million entities in our store, in EnTT and in plain arrays.
#include <map>

#include "bench/benchmarks.h"
#include "bench/ecs_workload.h"
#include "util/errors.h"

namespace worldkeep::bench {
namespace {

constexpr int kEcsRounds = 9;
constexpr int kPasses = 10;  // of each loop, in a round

using Times = std::map<std::string, std::map<std::string, std::vector<double>>>;

struct Arrays {
  [[gnu::noinline]] void Move() {
    for (size_t i = 0; i < positions.size(); ++i) kMove(positions[i], velocities[i]);
  }

  std::vector<Position> positions{kEntities};
  std::vector<Velocity> velocities{kEntities};
};

// Returns the checksum.
int64_t Measure(const std::string& name, std::unique_ptr<Contender> (*make)(), Times& samples) {
  std::unique_ptr<Contender> contender = make();
  samples["create"][name].push_back(Milliseconds([&] { contender->Create(); }));
  if (name == "worldkeep") {
    Arrays arrays;
    for (int pass = 0; pass < kPasses; ++pass) {
      samples["one_system"][name].push_back(Milliseconds([&] { contender->Move(); }));
      samples["one_system"]["arrays"].push_back(Milliseconds([&] { arrays.Move(); }));
    }
  }
  samples["add_remove"][name].push_back(Milliseconds([&] { contender->AddAndRemove(); }));
  contender = make();
  contender->CreateMixed();
  for (int pass = 0; pass < 2 * kPasses; ++pass) {
    samples["iterate"][name].push_back(Milliseconds([&] { contender->RunSevenSystems(); }));
  }
  return contender->Checksum();
}

}  // namespace

absl::StatusOr<Document> Ecs(const Options& options) {
  const bool has_entt = NewEntt() != nullptr;
  Times samples;
  for (int round = 0; round < kEcsRounds; ++round) {
    const int64_t ours = Measure(
        "worldkeep", [] { return NewWorldkeep(); }, samples);
    if (ours == 0 || (has_entt && Measure("entt", NewEntt, samples) != ours)) {
      return FailedPrecondition("the contenders did not do the same work");
    }
    const std::unique_ptr<Contender> slow = NewWorldkeep(true);
    samples["create"]["worldkeep_from_holders"].push_back(Milliseconds([&] { slow->Create(); }));
  }

  Document figures;
  Document ratios;
  for (const auto& [task, by_contender] : samples) {
    Document row;
    for (const auto& [name, times] : by_contender) row.Append(name, Summary(times));
    figures.Append(task, std::move(row));
    const double ours = Median(by_contender.at("worldkeep"));
    if (task == "one_system") {
      ratios.Append("iterate_vs_arrays", ours / Median(by_contender.at("arrays")));
    } else if (has_entt) {
      ratios.Append(task + "_vs_entt", ours / Median(by_contender.at("entt")));
    }
  }
  WK_ASSIGN_OR_RETURN(Document particles, ParticleTicks());
  WK_ASSIGN_OR_RETURN(Document autosave, AutosavePause(options));
  return Document{{"entities", kEntities},
                  {"entt", has_entt ? "installed" : "not installed"},
                  {"milliseconds", std::move(figures)},
                  {"particles", std::move(particles)},
                  {"autosave", std::move(autosave)},
                  {"ratios", std::move(ratios)}};
}

}  // namespace worldkeep::bench
