#include "tests/disk/image.h"

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>
#include <utility>

namespace worldkeep::disk {
namespace {

namespace fs = std::filesystem;
using Kind = Operation::Kind;

constexpr size_t kSector = 512;

void Change(std::string& content, const Operation& operation) {
  if (operation.kind == Kind::kTruncate) return content.resize(operation.offset);
  content.resize(std::max(content.size(), operation.offset + operation.data.size()));
  content.replace(operation.offset, operation.data.size(), operation.data);
}

void Garble(Operation& write, std::mt19937_64& random) {
  uint64_t fate = random() % 3;
  for (size_t i = 0; i < write.data.size(); ++i) {
    if ((write.offset + i) % kSector == 0) fate = random() % 3;
    if (fate > 0) write.data[i] = static_cast<char>(fate == 1 ? 0 : random());
  }
}

}  // namespace

Files ReadFiles(const fs::path& folder) {
  Files files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    std::ostringstream content;
    if (!entry.is_directory()) content << std::ifstream(entry.path()).rdbuf();
    files[entry.path().lexically_relative(folder).string() + (entry.is_directory() ? "/" : "")] =
        content.str();
  }
  return files;
}

void WriteFiles(const fs::path& folder, const Files& files) {
  fs::remove_all(folder);
  fs::create_directory(folder);
  for (const auto& [path, content] : files) {
    if (path.ends_with('/')) {
      fs::create_directory(folder / path);
    } else {
      std::ofstream(folder / path) << content;
    }
  }
}

void Image::Move::ApplyTo(Names& names) const {
  names.erase(from);
  if (to.first != kNone) names[to] = node;
}

Image::Image(const fs::path& root) : root_(root) {
  for (auto& [path, content] : ReadFiles(root)) {
    const bool is_folder = path.ends_with('/');
    Apply({is_folder ? Kind::kMakeFolder : Kind::kCreate,
           root / path.substr(0, path.size() - (is_folder ? 1 : 0))});
    nodes_.back().durable = std::move(content);
    moves_.back().durable = true;
  }
}

Image::Place Image::PlaceOf(const fs::path& path) const {
  const fs::path folder = path.parent_path();
  return {folder == root_ ? 0 : Find(PlaceOf(folder)), path.filename()};
}

size_t Image::Find(const Place& place) const {
  const auto found = names_.find(place);
  return found == names_.end() ? kNone : found->second;
}

void Image::Sync(size_t node) {
  for (const Operation& operation : std::exchange(nodes_[node].pending, {}))
    Change(nodes_[node].durable, operation);
  for (Move& move : moves_)
    move.durable = move.durable || move.from.first == node || move.to.first == node;
}

void Image::Apply(const Operation& operation) {
  if (operation.path == root_) return Sync(0);
  const Place place = PlaceOf(operation.path);
  const size_t node = Find(place);
  if (operation.kind == Kind::kCreate || operation.kind == Kind::kMakeFolder) {
    moves_.emplace_back(Move{.node = nodes_.size(), .to = place}).ApplyTo(names_);
    nodes_.push_back({operation.kind == Kind::kMakeFolder});
  } else if (node == kNone) {
    return;  // it is still open, and has been removed
  } else if (operation.kind == Kind::kSync) {
    Sync(node);
  } else if (operation.kind == Kind::kRename) {
    moves_.emplace_back(Move{node, place, PlaceOf(operation.data)}).ApplyTo(names_);
  } else if (operation.kind == Kind::kRemove) {
    moves_.emplace_back(Move{node, place}).ApplyTo(names_);
  } else {
    nodes_[node].pending.push_back(operation);
  }
}

Files Image::After(Loss loss, std::mt19937_64& random) const {
  Names names;
  std::set<size_t> cut;  // the folders that have lost a change, and so all later ones
  for (const Move& move : moves_) {
    const bool lost = !move.durable && loss != Loss::kNone &&
                      (loss == Loss::kAll || cut.contains(move.from.first) ||
                       cut.contains(move.to.first) || random() % 4 == 0);
    if (!lost) move.ApplyTo(names);
    if (lost) cut.insert({move.from.first, move.to.first});
    cut.erase(kNone);
  }
  Files files;
  List(names, 0, "", loss, random, files);
  return files;
}

void Image::List(const Names& names, size_t folder, const std::string& path, Loss loss,
                 std::mt19937_64& random, Files& files) const {
  for (auto each = names.lower_bound({folder, ""});
       each != names.end() && each->first.first == folder; ++each) {
    const Node& node = nodes_[each->second];
    const std::string name = path + each->first.second + (node.is_folder ? "/" : "");
    std::string& content = files[name] = node.durable;
    if (node.is_folder) List(names, each->second, name, loss, random, files);
    const size_t all = node.pending.size();
    const size_t kept = loss == Loss::kAll ? 0 : loss == Loss::kTail ? random() % (all + 1) : all;
    for (size_t i = 0; i < kept; ++i) {
      Operation operation = node.pending[i];
      if (loss == Loss::kGarbled) Garble(operation, random);
      if (loss == Loss::kTail && i + 1 == kept)
        operation.data.resize(random() % (operation.data.size() + 1));
      Change(content, operation);
    }
  }
}

}  // namespace worldkeep::disk
