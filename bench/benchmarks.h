// Each benchmark returns its raw figures and a "ratios" document. A ratio compares two things that
// were measured alternately in that run.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep::bench {

struct Options {
  std::filesystem::path program;  // worldkeep
  std::optional<std::filesystem::path> saves;
  std::string engine{};             // for Cluster
  std::vector<std::string> only{};  // for Neighbours
};

absl::StatusOr<Document> Admin(const Options& options);
absl::StatusOr<Document> Backup(const Options& options);
absl::StatusOr<Document> Cluster(const Options& options);
absl::StatusOr<Document> Console(const Options& options);
absl::StatusOr<Document> Ecs(const Options& options);
absl::StatusOr<Document> Flight(const Options& options);
absl::StatusOr<Document> Game(const Options& options);
absl::StatusOr<Document> Live(const Options& options);
absl::StatusOr<Document> Load(const Options& options);
absl::StatusOr<Document> Luanti(const Options& options);
absl::StatusOr<Document> Memory(const Options& options);
absl::StatusOr<Document> Neighbours(const Options& options);
absl::StatusOr<Document> Save(const Options& options);
absl::StatusOr<Document> Scale(const Options& options);
absl::StatusOr<Document> Size(const Options& options);

// Parts of Ecs.
absl::StatusOr<Document> ParticleTicks();
absl::StatusOr<Document> AutosavePause(const Options& options);

// A part of Game, on its world.
absl::StatusOr<Document> AcrossABorder(const std::string& address);

// `process` is its id, or "self".
inline double ResidentMib(const std::string& process) {
  double pages = 0;
  std::ifstream("/proc/" + process + "/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / (1 << 20);
}

template <class Work>
double Milliseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

inline double Median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

// The median and the spread.
inline Document Summary(const std::vector<double>& samples) {
  return {{"median", Median(samples)},
          {"min", std::ranges::min(samples)},
          {"max", std::ranges::max(samples)}};
}

struct Samples {
  std::map<std::string, std::vector<double>> by_name;

  void Add(const std::string& name, double sample) { by_name[name].push_back(sample); }
  double Ratio(const std::string& a, const std::string& b) const {
    return Median(by_name.at(a)) / Median(by_name.at(b));
  }
  // `facts`, then the summary of each, then `ratios`.
  Document Report(Document facts, Document ratios) const {
    for (const auto& [name, samples] : by_name) facts.Append(name, Summary(samples));
    facts.Append("ratios", std::move(ratios));
    return facts;
  }
};

inline double Mib(uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

}  // namespace worldkeep::bench
