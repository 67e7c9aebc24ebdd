#include "console/api/visit.h"

#include <algorithm>

namespace worldkeep::console {

std::string Visit::author() const {
  const std::string& name = visitor_.token.name;
  return name.empty() ? "worldkeep console"
                      : fmt::format("worldkeep console ({})", Printable(name.substr(0, 32)));
}

absl::StatusOr<std::optional<int32_t>> Visit::Slice() const {
  if (!Has("slice")) return std::nullopt;
  return Integer<int32_t>("slice");
}

absl::StatusOr<BlockPos> Visit::Position(const std::string& suffix) const {
  BlockPos at;
  WK_ASSIGN_OR_RETURN(at.x, Integer<int32_t>("x" + suffix));
  WK_ASSIGN_OR_RETURN(at.y, Integer<int32_t>("y" + suffix));
  WK_ASSIGN_OR_RETURN(at.z, Integer<int32_t>("z" + suffix));
  return at;
}

absl::StatusOr<std::string> Visit::Pattern() const {
  const std::string text = Get("name");
  if (text.empty() || text.size() > kMaxNameBytes || Printable(text) != text)
    return Invalid("give a name or a pattern of at most {} bytes", kMaxNameBytes);
  return text.find_first_of("*?[") == std::string::npos ? '*' + text + '*' : text;
}

absl::StatusOr<Address> Visit::Player() const {
  WK_ASSIGN_OR_RETURN(const Uuid uuid, Uuid::Parse(Get("player")));
  return Address::Player(uuid, Get("group"));
}

absl::StatusOr<const UniverseInfo*> Visit::Universe() {
  if (!universe_) {
    WK_ASSIGN_OR_RETURN(universe_, store().Describe());
  }
  return &*universe_;
}

absl::StatusOr<WorldInfo> Visit::World() {
  WK_ASSIGN_OR_RETURN(const UniverseInfo* universe, Universe());
  const WorldInfo* world = universe->FindWorld(Get("world"));
  if (world == nullptr || world->temporary)
    return NotFound("there is no world \"{}\"{}", Get("world"),
                    visitor_.token.access.limited() ? " that this token reaches" : "");
  return *world;
}

absl::StatusOr<Revision> Visit::RevisionAt(std::string_view name) {
  WK_ASSIGN_OR_RETURN(const UniverseInfo* universe, Universe());
  Revision revision = universe->revision;
  if (Has(name)) {
    WK_ASSIGN_OR_RETURN(revision.number, Integer<uint64_t>(name));
  }
  return revision;
}

absl::StatusOr<Moment> Visit::MomentAt(std::string_view name) {
  Moment moment{{}, {}, !Has(name)};
  WK_ASSIGN_OR_RETURN(moment.world, World());
  WK_ASSIGN_OR_RETURN(moment.revision, RevisionAt(name));
  if (moment.live) return moment;
  WK_ASSIGN_OR_RETURN(const UniverseInfo then, store().DescribeAsOf(moment.revision));
  auto found = std::ranges::find(then.worlds, moment.world.id, &WorldInfo::id);
  // A world that was reset has another id.
  if (found == then.worlds.end())
    found = std::ranges::find(then.worlds, moment.world.name, &WorldInfo::name);
  moment.exists = found != then.worlds.end() && found->origin.game == moment.world.origin.game;
  if (moment.exists) moment.world = *found;
  if (!moment.world.unreadable.empty()) return OutOfRange("{}", moment.world.unreadable);
  return moment;
}

absl::StatusOr<StoredObject> Visit::Load(Revision as_of, const Address& address) const {
  StoredObject loaded;
  WK_RETURN_IF_ERROR(store()
                         .LoadAsOf(as_of, std::vector{address}, stop_,
                                   [&loaded](StoredObject object) {
                                     loaded = std::move(object);
                                     return absl::OkStatus();
                                   })
                         .status());
  return loaded;
}

}  // namespace worldkeep::console
