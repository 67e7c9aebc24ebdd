#include "cli/commands/repair/damage.h"

#include "cli/output/progress_bar.h"
#include "compare/scope_walk.h"
#include "util/errors.h"

namespace worldkeep::cli {

std::vector<std::string> Damage::Causes() const {
  std::vector<std::string> causes = gaps;
  for (const auto& [address, cause] : damaged) causes.push_back(cause);
  return causes;
}

absl::StatusOr<Damage> FindDamage(const ReadSession& session, const ScopeFlags& flags,
                                  const std::function<void(const Address&, Document&)>& visit) {
  RecordReader& reader = session.reader();
  WK_ASSIGN_OR_RETURN(Scope scope, ChooseScope(reader, flags));
  if (flags.world) scope.world = session.world().name;
  Damage damage;
  const std::vector<ScopePart> parts = PartsOf(
      scope, scope.WorldsOf(session.universe(), damage.unread), scope.GroupsOf(session.universe()));
  // First, since an engine may then drop what it has cached.
  WK_ASSIGN_OR_RETURN(damage.files, session.store()->CheckFiles());
  ProgressBar progress("verifying");
  uint64_t total = 0;
  for (size_t i = 0; progress.visible() && i < parts.size(); ++i)
    total += reader.Count(parts[i].list).value_or(0);
  const RecordReader::Sink check = [&](const StoredObject& stored) {
    absl::StatusOr<Content> content = stored.Unpack();
    if (absl::IsNotFound(content.status())) return absl::OkStatus();
    progress.Update(++damage.objects, total);
    auto* document = content.ok() ? std::get_if<Document>(&*content) : nullptr;
    if (document != nullptr) visit(stored.address, *document);
    if (absl::IsDataLoss(content.status())) {
      damage.damaged[stored.address] = MessageOf(content.status());
    } else if (!content.ok()) {
      damage.unread.push_back(MessageOf(content.status()));
    }
    return absl::OkStatus();
  };
  for (const ScopePart& part : parts) {
    WK_RETURN_IF_ERROR(part.only ? reader.Load(std::vector{*part.only}, {}, check).status()
                                 : reader.LoadAll(part.list, damage.gaps, check));
  }
  return damage;
}

}  // namespace worldkeep::cli
