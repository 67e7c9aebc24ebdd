// A folder as a disk has it: what is durable, and what a power loss may take.
//
// A file's bytes are durable once it is synced, and a name once its folder is. Of a folder's names
// that are not, the first so many survive.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <random>

#include "tests/disk/operation.h"

namespace worldkeep::disk {

enum class Loss : uint8_t {
  kNone,
  kAll,      // all that is not synced
  kTail,     // of each file, the writes from some byte on
  kGarbled,  // each sector that is not synced is whole, zeros or noise
};

inline constexpr std::array kLosses = {Loss::kAll, Loss::kTail, Loss::kGarbled};

// By their paths within the folder. A folder's ends with a slash.
using Files = std::map<std::string, std::string>;
Files ReadFiles(const std::filesystem::path& folder);
// In place of all that is there.
void WriteFiles(const std::filesystem::path& folder, const Files& files);

class Image {
 public:
  // What is there now counts as durable.
  explicit Image(const std::filesystem::path& root);

  void Apply(const Operation& operation);
  Files After(Loss loss, std::mt19937_64& random) const;

 private:
  static constexpr size_t kNone = SIZE_MAX;

  struct Node {
    bool is_folder = false;
    std::string durable{};
    std::vector<Operation> pending{};
  };

  // A folder's node, and a name in it.
  using Place = std::pair<size_t, std::string>;
  using Names = std::map<Place, size_t>;

  // A creation, a renaming or a removal.
  struct Move {
    size_t node;
    Place from{kNone, ""};
    Place to{kNone, ""};
    bool durable = false;

    void ApplyTo(Names& names) const;
  };

  Place PlaceOf(const std::filesystem::path& path) const;
  size_t Find(const Place& place) const;
  void Sync(size_t node);
  void List(const Names& names, size_t folder, const std::string& path, Loss loss,
            std::mt19937_64& random, Files& files) const;

  std::filesystem::path root_;
  std::vector<Node> nodes_ = {{true}};
  std::vector<Move> moves_;
  Names names_;  // as the program sees them
};

}  // namespace worldkeep::disk
