#include "storage/leases/board.h"

#include "chunks/names.h"
#include "records/letters.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxBytesOfLease = size_t{64} << 20;
constexpr size_t kMaxBytes = size_t{256} << 20;
constexpr size_t kMemberBytes = size_t{16} << 10;
// A member that is further behind than this lists them.
constexpr size_t kMaxLetterUpdates = 16'384;

size_t BytesOfTopic(const Address& topic) { return 256 + topic.owner.size() + topic.name.size(); }

absl::Status CheckTopic(const std::string& world, const Address& topic) {
  WK_RETURN_IF_ERROR(CheckAddress(topic));
  if (topic.in_world() && topic.owner == world) return absl::OkStatus();
  return Invalid("{}: is not a column or a resource of world \"{}\"", topic.ToString(), world);
}

absl::Status CheckShare(const ShareRequest& request) {
  WK_RETURN_IF_ERROR(CheckName("world", request.world));
  if (request.watch.size() > kMaxStreamColumns)
    return Invalid("it watches more than the limit of {}", kMaxStreamColumns);
  for (const Address& topic : request.watch) WK_RETURN_IF_ERROR(CheckTopic(request.world, topic));
  for (const auto& [topic, posts] : request.topics)
    WK_RETURN_IF_ERROR(CheckTopic(request.world, topic));
  return absl::OkStatus();
}

}  // namespace

Usage Board::UsageBeside(const ClientId& client, const Member* member) const {
  Usage usage;
  for (const auto& [name, world] : worlds_) {
    for (const auto& [lease, other] : world.members) {
      if (&other != member) usage.Count(client, other.client, other.bytes + other.watch_bytes);
    }
  }
  return usage;
}

bool Board::Put(World& world, const Address& address, Post post, Usage others) {
  Member& member = world.members.at(post.by);
  Topic& topic = world.topics[address];
  topic.stamp = ++stamp_;
  if (const auto old = topic.posts.extract({post.by, post.key}))
    member.bytes -= old.mapped().payload.size() + BytesOfTopic(address);
  const size_t bytes = post.payload.empty() ? 0 : post.payload.size() + BytesOfTopic(address);
  const bool room =
      bytes == 0 || (member.bytes + bytes <= kMaxBytesOfLease &&
                     others.Allows(member.watch_bytes + member.bytes + bytes, kMaxBytes));
  if (room && bytes > 0) {
    topic.posts.emplace(Poster(post.by, post.key), Topic::Entry{stamp_, std::move(post.payload)});
    member.bytes += bytes;
  }
  if (topic.posts.empty()) world.topics.erase(address);
  return room;
}

void Board::Withdraw(World& world, LeaseId lease) {
  world.members.at(lease).bytes = 0;
  for (auto each = world.topics.begin(); each != world.topics.end();) {
    Topic& topic = each->second;
    const auto is_its = [lease](const auto& post) { return post.first.first == lease; };
    if (std::erase_if(topic.posts, is_its) > 0) topic.stamp = ++stamp_;
    each = topic.posts.empty() ? world.topics.erase(each) : std::next(each);
  }
}

void Board::Watch(World& world, LeaseId lease, std::vector<Address> watch, ShareUpdate& update) {
  std::map<LeaseId, std::vector<Address>> by_holder;
  for (Address& topic : watch) {
    const LeaseId holder = leases_.HolderOf(topic);
    if (!world.members.contains(holder)) update.unattended.push_back(topic);
    by_holder[holder].push_back(std::move(topic));
  }
  Member& member = world.members.at(lease);
  for (const auto& [holder, topics] : by_holder) {
    if (holder != lease && !member.watch.contains(holder)) leases_.Wake(holder);
  }
  member.watch = std::move(by_holder);

  std::set<Address> watched;
  for (const auto& [id, other] : world.members) {
    const auto ours = other.watch.find(lease);
    if (id != lease && ours != other.watch.end())
      watched.insert(ours->second.begin(), ours->second.end());
  }
  update.watched.assign(watched.begin(), watched.end());
}

void Board::Collect(const World& world, LeaseId lease, Member& member, ShareUpdate& update) {
  std::map<Address, uint64_t> had = std::exchange(member.sent, {});
  const auto collect = [&](const Address& address) {
    const auto topic = world.topics.find(address);
    if (topic == world.topics.end() || !member.sent.emplace(address, topic->second.stamp).second)
      return;
    const auto before = had.extract(address);
    const uint64_t sent = before ? before.mapped() : 0;
    if (sent == topic->second.stamp) return;
    std::vector<Post>& posts = update.topics[address];
    for (const auto& [poster, entry] : topic->second.posts) {
      if (poster.first != lease)
        posts.push_back({poster.second, entry.stamp > sent ? entry.payload : "", poster.first});
    }
  };
  for (const auto& [holder, topics] : member.watch) std::ranges::for_each(topics, collect);
  std::ranges::for_each(update.watched, collect);
  for (const auto& [address, stamp] : had) update.topics[address];
}

absl::StatusOr<ShareUpdate> Board::Share(ShareRequest request) {
  WK_RETURN_IF_ERROR(CheckShare(request));
  const MutexLock lock(mutex_);
  WK_RETURN_IF_ERROR(leases_.CheckOpen(request.lease));
  const ClientId client = leases_.ClientOf(request.lease);
  World& world = worlds_[request.world];
  const auto found = world.members.find(request.lease);
  const Member* known = found == world.members.end() ? nullptr : &found->second;
  const Usage others = UsageBeside(client, known);
  size_t watch_bytes = kMemberBytes;
  for (const Address& topic : request.watch) watch_bytes += BytesOfTopic(topic);
  if (watch_bytes > (known == nullptr ? 0 : known->watch_bytes) &&
      !others.Allows(watch_bytes + (known == nullptr ? 0 : known->bytes), kMaxBytes)) {
    return Exhausted("this client's share of the limit of {} MiB for what is shown is used up",
                     kMaxBytes >> 20);
  }
  Member& member = world.members[request.lease];
  ShareUpdate update{Uuid::Random().low | 1,
                     request.version == 0 || request.version != member.version};
  if (update.afresh) {
    Withdraw(world, request.lease);
    member = {};
    request.topics.clear();
  }
  member.version = update.version;
  member.watch_bytes = watch_bytes;
  member.client = client;
  for (auto& [address, posts] : request.topics) {
    for (Post& post : posts) {
      post.by = request.lease;
      if (!Put(world, address, std::move(post), others)) update.full = true;
    }
  }
  Watch(world, request.lease, std::move(request.watch), update);
  Collect(world, request.lease, member, update);
  update.delivered = std::exchange(member.delivered, {});
  update.letters = std::exchange(member.letters, {});
  return update;
}

void Board::Announce(const std::vector<Write>& writes) {
  for (const Write& write : writes) {
    const Address& address = write.address;
    const bool is_letter = address.kind == ObjectKind::kWorldResource && LetterOf(address.name);
    if (!write.delivery && !is_letter) continue;
    const MutexLock lock(mutex_);
    const auto world = worlds_.find(address.owner);
    if (world == worlds_.end()) continue;
    const LeaseId holder = leases_.HolderOf(address);
    for (auto& [lease, member] : world->second.members) {
      if (is_letter) {
        member.letters[address.name] = !write.deletes();
        if (member.letters.size() > kMaxLetterUpdates) {
          member.letters.clear();
          member.version = 0;
        }
      } else if (lease == holder) {
        member.delivered.insert(address.column);
      }
      if (is_letter ? !write.deletes() : lease == holder) leases_.Wake(lease);
    }
  }
}

void Board::DropEnded() {
  const MutexLock lock(mutex_);
  for (auto each = worlds_.begin(); each != worlds_.end();) {
    World& world = each->second;
    for (auto member = world.members.begin(); member != world.members.end();) {
      const bool ended = !leases_.CheckOpen(member->first).ok();
      if (ended) Withdraw(world, member->first);
      member = ended ? world.members.erase(member) : std::next(member);
    }
    each = world.members.empty() ? worlds_.erase(each) : std::next(each);
  }
}

}  // namespace worldkeep
