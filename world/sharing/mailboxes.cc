#include "world/sharing/mailboxes.h"

#include "chunks/block_change.h"
#include "util/errors.h"
#include "util/text.h"
#include "world/objects/value_check.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxUnsent = 65'536;
// These bound what one column's letters cost a tick.
constexpr int kLettersAtOnce = 128;
// A column's owner would have taken a message by then, so the column seems to have no owner.
constexpr std::chrono::milliseconds kUnclaimedAfter(500);

}  // namespace

Mailboxes::Mailboxes(WorldStorage& storage, ObjectTracker& tracker, ColumnLoader& columns)
    : storage_(storage), tracker_(tracker), columns_(columns) {
  tracker.forward() = [this](const CellRequest& request, BlockPos own) {
    const ObjectTracker::Side cell{{tracker_.objects().Find(ColumnOf(own))->body->id,
                                    Touch::Part::kCell, IndexBlockInColumn(own.x, own.y, own.z)}};
    Future<Done> sent =
        SendLetter(ColumnOf(request.edit.position), {{"Cell", cell_codec_.Encode(request)}}, cell);
    if (sent.ready()) tracker_.Report(AtBlock(request.edit.position, sent.Get().status()));
  };
}

absl::StatusOr<std::optional<ObjectTracker::Side>> Mailboxes::SideOf(
    std::optional<detail::AnyRef> with) {
  if (!with) return std::nullopt;
  return tracker_.SideOf(*with);
}

Future<Done> Mailboxes::SendLetter(ColumnPos to, Document content,
                                   absl::StatusOr<std::optional<ObjectTracker::Side>> with) {
  if (tracker_.units().sent_letters() >= kMaxUnsent)
    with = Exhausted("the limit of {} messages that wait to be saved is reached", kMaxUnsent);
  if (!with.ok()) return Future<Done>::Ready(with.status());
  const auto promise = std::make_shared<detail::FutureState<Done>>();
  SaveUnit& letter = tracker_.units().Add(SaveUnit::Kind::kSentLetter);
  letter.delivery = std::make_shared<const Delivery>(
      Delivery{.address = NewLetter(tracker_.AddressOf(to), Letter::Kind::kMessage),
               .content = std::move(content),
               .promise = promise});
  tracker_.NoteExistence(letter);
  tracker_.units().SaveSoon(letter);
  if (const std::optional<ObjectTracker::Side>& side = *with)
    tracker_.DeclareTransfer({{letter.id, Touch::Part::kAll}}, *side);
  return Future<Done>(promise);
}

Future<Done> Mailboxes::Send(ColumnPos to, const detail::ComponentDefinition& type,
                             const void* message, std::optional<detail::AnyRef> with) {
  if (!type.codec) return Future<Done>::Ready(Invalid("message {} has no codec", type.name));
  Value value = type.codec->write(message);
  if (const absl::Status status = ValueCheck()(SaveUnit::Kind::kSentLetter, type, value);
      !status.ok())
    return Future<Done>::Ready(status);
  return SendLetter(to, {{"Message", type.name}, {"Value", std::move(value)}}, SideOf(with));
}

Future<Done> Mailboxes::Request(const CellRequest& request, std::optional<detail::AnyRef> with) {
  const BlockPos position = request.edit.position;
  const Ref<ChunkStore> column = tracker_.chunks().ColumnAt(ColumnOf(position));
  const absl::StatusOr<std::optional<ObjectTracker::Side>> side = SideOf(with);
  absl::Status status = AtBlock(position, request.Check());
  status.Update(side.status());
  if (!column)
    status.Update(AtBlock(position, CheckHeight(SectionOf(position).y, tracker_.heights())));
  if (status.ok() && !column)
    return SendLetter(ColumnOf(position), {{"Cell", cell_codec_.Encode(request)}}, side);
  if (status.ok()) status = tracker_.Apply(request);
  if (!status.ok()) return Future<Done>::Ready(status);
  if (const std::optional<ObjectTracker::Side>& other = *side)
    tracker_.DeclareTransfer(*tracker_.SideOf(column.any()), *other);
  return Future<Done>::Ready(Done());
}

void Mailboxes::Handle(const detail::ComponentDefinition& type, Handler handler) {
  handlers_[&type] = std::move(handler);
  for (const auto& [position, box] : boxes_) NoteEntered(position);
}

void Mailboxes::NoteLetter(const std::string& name, bool is_there) {
  const std::optional<Letter> letter = LetterOf(name);
  if (!letter || closed_) return;
  Mailbox& box = boxes_[letter->column];
  if (is_there) {
    box.letters.try_emplace(name, Entry{letter->kind});
  } else {
    box.letters.erase(name);
  }
  active_.insert(letter->column);
}

void Mailboxes::NoteEntered(ColumnPos position) {
  const auto box = boxes_.find(position);
  if (box == boxes_.end()) return;
  for (auto& [name, entry] : box->second.letters) entry.set_aside = false;
  active_.insert(position);
}

void Mailboxes::SetHeld(ColumnPos position, Mailbox& box, bool holds) {
  if (std::exchange(box.holds, holds) == holds) return;
  holds ? columns_.Hold({position, position}) : columns_.Release({position, position});
}

bool Mailboxes::Load(const Address& address, Entry& entry) {
  if (entry.content || Clock::now() < entry.not_before) return false;
  if (!entry.loading) entry.loading = storage_.LoadResource(address);
  if (!entry.loading->ready()) return false;
  absl::StatusOr<Resource> loaded = std::exchange(entry.loading, std::nullopt)->Get();
  if (loaded.ok()) {
    entry.content = *std::move(loaded);
    return false;
  }
  if (IsTransient(loaded.status())) {
    entry.not_before = Clock::now() + std::chrono::seconds(1);
  } else if (!absl::IsNotFound(loaded.status())) {
    entry.set_aside = true;
    tracker_.Report(loaded.status());
  }
  return absl::IsNotFound(loaded.status());
}

absl::StatusOr<std::function<void()>> Mailboxes::ActionFor(ColumnPos position,
                                                           const Document& letter) {
  if (const Value* cell = letter.Find("Cell")) {
    WK_ASSIGN_OR_RETURN(CellRequest request, cell_codec_.Decode(*cell));
    return [this, request = std::move(request)] {
      const absl::Status status = tracker_.Apply(request);
      if (!status.ok()) tracker_.Report(At("another server's request has failed", status));
    };
  }
  const auto* name = letter.Get<std::string>("Message");
  const Value* value = letter.Find("Value");
  if (name == nullptr || value == nullptr) return Invalid("is not a message");
  const detail::ComponentDefinition* type = tracker_.schema().messages().any().Find(*name);
  const auto handler = handlers_.find(type);
  if (handler == handlers_.end()) return NotFound("message {} has no handler", Printable(*name));
  WK_ASSIGN_OR_RETURN(detail::AnyComponent message, type->Load(*value));
  return [position, type, handle = handler->second, message = std::move(message)]() mutable {
    handle(position, type->ops->address(message.value));
  };
}

absl::Status Mailboxes::Take(ColumnPos position, const Address& address, Entry& entry) {
  const Resource resource = entry.content.value_or(Resource());
  const auto* document = std::get_if<Document>(&resource.content);
  if (document == nullptr) return Invalid("is not a document");
  TrackedObject& column = *tracker_.objects().Find(position);
  const auto take = [&]() -> SaveUnit& {
    SaveUnit& letter = tracker_.units().Add(SaveUnit::Kind::kTakenLetter);
    const auto promise = std::make_shared<detail::FutureState<Done>>();
    letter.delivery = std::make_shared<const Delivery>(
        Delivery{.address = address, .read = resource.revision, .promise = promise});
    entry.deletion = Future<Done>(promise);
    tracker_.units().MarkChanged(letter);
    tracker_.units().SaveSoon(letter);
    entry.unit = letter.id;
    entry.content.reset();
    return letter;
  };
  if (entry.kind == Letter::Kind::kEntity) {
    if (!column.takes_entities)
      return FailedPrecondition("its column's list of entities cannot be read");
    WK_ASSIGN_OR_RETURN(auto holder,
                        Holder<EntityStore>::Decode(tracker_.schema().entities(), *document));
    const detail::AnyStore::Lock lock(tracker_.entities().any());  // until it is linked
    SaveUnit& entity = tracker_.AddEntity(column, Shared(std::move(holder)));
    tracker_.units().MarkChanged(entity);
    tracker_.transfers().Link(
        {{take().id, Touch::Part::kSelf}, {entity.id, Touch::Part::kArrival}});
    return absl::OkStatus();
  }
  WK_ASSIGN_OR_RETURN(const std::function<void()> action, ActionFor(position, *document));
  tracker_.PlayBackAndSync();
  const SaveUnit& letter = take();
  action();
  tracker_.PlayBackAndSync(&letter);
  return absl::OkStatus();
}

bool Mailboxes::TakeLetters(ColumnPos position, Mailbox& box, bool ticking) {
  int looked_at = 0;
  bool in_turn = true;
  bool any_taken = false;
  for (auto next = box.letters.begin(); next != box.letters.end() && looked_at < kLettersAtOnce;) {
    const auto current = next++;
    Entry& entry = current->second;
    // Once its unit is gone, it has either been deleted, or has to be taken again.
    const bool taken = tracker_.units().Find(entry.unit) != nullptr;
    any_taken = any_taken || taken;
    if (taken || entry.set_aside) continue;
    ++looked_at;
    const Address address = Address::WorldResource(tracker_.world(), current->first);
    // Taken again at once, it would only cause the same refused value.
    if (std::optional<Future<Done>> deletion = std::exchange(entry.deletion, std::nullopt);
        deletion && deletion->ready()) {
      if (const absl::Status undone = deletion->Get().status(); absl::IsInvalidArgument(undone)) {
        entry.set_aside = true;
        tracker_.Report(At(address.ToString(), At("stays where it is", undone)));
        continue;
      }
    }
    if (Load(address, entry)) {
      box.letters.erase(current);
      continue;
    }
    in_turn = in_turn && (entry.content || entry.set_aside);
    if (!in_turn || !entry.content) continue;
    const absl::Status status = Take(position, address, entry);
    if (status.ok() || (absl::IsNotFound(status) && !ticking)) continue;
    entry.set_aside = true;
    entry.content.reset();
    tracker_.Report(At(address.ToString(), At("stays where it is", status)));
  }
  if (looked_at == 0) SetHeld(position, box, false);
  return looked_at > 0 || any_taken;
}

bool Mailboxes::Visit(ColumnPos position, Mailbox& box, bool ticking) {
  const TrackedObject* column = tracker_.objects().Find(position);
  if (column != nullptr && column->live) return TakeLetters(position, box, ticking);
  // What has been read may be taken by another server before the column is here again.
  std::optional<Clock::time_point> oldest;
  for (auto& [name, entry] : box.letters) {
    entry.content.reset();
    entry.loading.reset();
    if (entry.kind == Letter::Kind::kMessage && !entry.set_aside &&
        tracker_.units().Find(entry.unit) == nullptr)
      oldest = std::min(oldest.value_or(entry.seen), entry.seen);
  }
  const bool wanted =
      oldest && (!tracker_.options().may_claim || tracker_.options().may_claim(position));
  SetHeld(position, box, wanted && Clock::now() - *oldest >= kUnclaimedAfter);
  return wanted && !box.holds;
}

void Mailboxes::Update(bool ticking) {
  for (const ColumnPos position : std::exchange(active_, {})) {
    Mailbox& box = boxes_.at(position);
    if (Visit(position, box, ticking)) active_.insert(position);
    if (!box.letters.empty()) continue;
    SetHeld(position, box, false);
    active_.erase(position);
    boxes_.erase(position);
  }
}

void Mailboxes::Close() {
  closed_ = true;
  active_.clear();
  boxes_.clear();
}

}  // namespace worldkeep
