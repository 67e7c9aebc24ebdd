#include "world/sharing/post_office.h"

#include "chunks/block_change.h"
#include "world/objects/value_check.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxUnsent = 65'536;
// These bound what one column's letters cost a tick.
constexpr int kLettersAtOnce = 128;
// By then the column's owner has taken a message, so it seems to have none.
constexpr std::chrono::milliseconds kUnclaimedAfter(500);

}  // namespace

PostOffice::PostOffice(WorldStorage& storage, ObjectTracker& keeper, ColumnLoader& columns,
                       const WorldOptions& options)
    : storage_(storage), keeper_(keeper), columns_(columns), options_(options) {
  keeper.chunks().forward_ = [this](const CellRequest& request, BlockPos own) {
    const ObjectTracker::ClientId cell{{keeper_.residents().Find(ColumnOf(own))->body->id, Touch::Part::kCell,
                              IndexBlockInColumn(own.x, own.y, own.z)}};
    Future<Done> sent =
        Post(ColumnOf(request.edit.position), {{"Cell", cell_codec_.Encode(request)}}, cell);
    if (sent.ready()) options_.on_problem(AtBlock(request.edit.position, sent.Get().status()));
  };
}

absl::StatusOr<std::optional<ObjectTracker::ClientId>> PostOffice::PartyOf(
    std::optional<detail::AnyRef> with) {
  if (!with) return std::nullopt;
  return keeper_.PartyOf(*with);
}

Future<Done> PostOffice::Post(ColumnPos to, Document content,
                              absl::StatusOr<std::optional<ObjectTracker::ClientId>> with) {
  if (keeper_.pieces().sent_letters() >= kMaxUnsent)
    with = Exhausted("the limit of {} messages that wait to be saved is reached", kMaxUnsent);
  if (!with.ok()) return Future<Done>::Ready(with.status());
  const auto promise = std::make_shared<detail::FutureState<Done>>();
  SaveUnit& letter = keeper_.pieces().Add(SaveUnit::Kind::kSentLetter);
  letter.errand = std::make_shared<const Errand>(
      Errand{.address = NewLetter(Address::Column(keeper_.world(), to), Letter::Kind::kMessage),
             .content = std::move(content),
             .promise = promise});
  keeper_.NoteExistence(letter);
  keeper_.pieces().Hurry(letter);
  if (const std::optional<ObjectTracker::ClientId>& party = *with)
    keeper_.DeclareTransfer({{letter.id, Touch::Part::kAll}}, *party);
  return Future<Done>(promise);
}

Future<Done> PostOffice::Send(ColumnPos to, const detail::ComponentDefinition& type,
                              const void* message, std::optional<detail::AnyRef> with) {
  if (!type.codec) return Future<Done>::Ready(Invalid("message {} has no codec", type.name));
  Value value = type.codec->write(message);
  if (const absl::Status status = ValueCheck()(SaveUnit::Kind::kSentLetter, type, value); !status.ok())
    return Future<Done>::Ready(status);
  return Post(to, {{"Message", type.name}, {"Value", std::move(value)}}, PartyOf(with));
}

Future<Done> PostOffice::Request(const CellRequest& request, std::optional<detail::AnyRef> with) {
  const BlockPos position = request.edit.position;
  ChunkStore& chunks = keeper_.chunks();
  const Ref<ChunkStore> column = chunks.ColumnAt(ColumnOf(position));
  const absl::StatusOr<std::optional<ObjectTracker::ClientId>> party = PartyOf(with);
  absl::Status status = AtBlock(position, request.Check());
  status.Update(party.status());
  if (!column)
    status.Update(AtBlock(position, CheckHeight(SectionOf(position).y, chunks.heights_)));
  if (status.ok() && !column)
    return Post(ColumnOf(position), {{"Cell", cell_codec_.Encode(request)}}, party);
  if (status.ok()) status = chunks.Apply(request);
  if (!status.ok()) return Future<Done>::Ready(status);
  if (const std::optional<ObjectTracker::ClientId>& other = *party)
    keeper_.DeclareTransfer(*keeper_.PartyOf(column.any()), *other);
  return Future<Done>::Ready(Done());
}

void PostOffice::Handle(const detail::ComponentDefinition& type, Handler handler) {
  handlers_[&type] = std::move(handler);
  for (const auto& [position, box] : boxes_) NoteEntered(position);
}

void PostOffice::Note(const std::string& name, bool is_there) {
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

void PostOffice::NoteEntered(ColumnPos position) {
  const auto box = boxes_.find(position);
  if (box == boxes_.end()) return;
  for (auto& [name, entry] : box->second.letters) entry.set_aside = false;
  active_.insert(position);
}

void PostOffice::SetHeld(ColumnPos position, Mailbox& box, bool holds) {
  if (std::exchange(box.holds, holds) == holds) return;
  holds ? columns_.Hold({position, position}) : columns_.Release({position, position});
}

bool PostOffice::Load(const Address& address, Entry& entry) {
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
    options_.on_problem(loaded.status());
  }
  return absl::IsNotFound(loaded.status());
}

absl::StatusOr<std::function<void()>> PostOffice::ActionFor(ColumnPos position,
                                                            const Document& letter) {
  if (const Value* cell = letter.Find("Cell")) {
    WK_ASSIGN_OR_RETURN(CellRequest request, cell_codec_.Decode(*cell));
    return [this, request = std::move(request)] {
      const absl::Status status = keeper_.chunks().Apply(request);
      if (!status.ok()) options_.on_problem(At("another server's request has failed", status));
    };
  }
  const auto* name = letter.Get<std::string>("Message");
  const Value* value = letter.Find("Value");
  if (name == nullptr || value == nullptr) return Invalid("is not a message");
  const detail::ComponentDefinition* type = keeper_.schema().messages().any().Find(*name);
  const auto handler = handlers_.find(type);
  if (handler == handlers_.end()) return NotFound("message {} has no handler", Printable(*name));
  WK_ASSIGN_OR_RETURN(detail::AnyComponent message, type->Load(*value));
  return [position, type, handle = handler->second, message = std::move(message)]() mutable {
    handle(position, type->ops->address(message.value));
  };
}

absl::Status PostOffice::Open(ColumnPos position, const Address& address, Entry& entry) {
  const Resource resource = entry.content.value_or(Resource());
  const auto* document = std::get_if<Document>(&resource.content);
  if (document == nullptr) return Invalid("is not a document");
  TrackedObject& column = *keeper_.residents().Find(position);
  const auto take = [&]() -> SaveUnit& {
    SaveUnit& letter = keeper_.pieces().Add(SaveUnit::Kind::kTakenLetter);
    const auto promise = std::make_shared<detail::FutureState<Done>>();
    letter.errand = std::make_shared<const Errand>(
        Errand{.address = address, .read = resource.revision, .promise = promise});
    entry.deletion = Future<Done>(promise);
    keeper_.pieces().MarkChanged(letter);
    keeper_.pieces().Hurry(letter);
    entry.piece = letter.id;
    entry.content.reset();
    return letter;
  };
  if (entry.kind == Letter::Kind::kEntity) {
    if (!column.takes_entities) return FailedPrecondition("its column's list of entities cannot be read");
    WK_ASSIGN_OR_RETURN(auto holder,
                        Holder<EntityStore>::Decode(keeper_.schema().entities(), *document));
    const detail::AnyStore::Lock lock(keeper_.entities().any());  // until it is linked
    SaveUnit& entity = keeper_.Admit(column, Shared(std::move(holder)));
    keeper_.pieces().MarkChanged(entity);
    keeper_.transfers().Link({{take().id, Touch::Part::kSelf}, {entity.id, Touch::Part::kArrival}});
    return absl::OkStatus();
  }
  WK_ASSIGN_OR_RETURN(const std::function<void()> action, ActionFor(position, *document));
  keeper_.PlayBack();
  keeper_.Sync();
  const SaveUnit& letter = take();
  action();
  keeper_.PlayBack();
  keeper_.Sync(&letter);
  return absl::OkStatus();
}

bool PostOffice::Empty(ColumnPos position, Mailbox& box, bool ticking) {
  int looked_at = 0;
  bool in_turn = true;
  bool any_taken = false;
  for (auto next = box.letters.begin(); next != box.letters.end() && looked_at < kLettersAtOnce;) {
    const auto current = next++;
    Entry& entry = current->second;
    // Once its piece is gone, it has either been deleted, or has to be taken again.
    const bool taken = keeper_.pieces().Find(entry.piece) != nullptr;
    any_taken = any_taken || taken;
    if (taken || entry.set_aside) continue;
    ++looked_at;
    const Address address = Address::WorldResource(keeper_.world(), current->first);
    // Taken again at once, it would only cause the same refused value.
    if (std::optional<Future<Done>> deletion = std::exchange(entry.deletion, std::nullopt);
        deletion && deletion->ready()) {
      if (const absl::Status undone = deletion->Get().status(); absl::IsInvalidArgument(undone)) {
        entry.set_aside = true;
        options_.on_problem(At(address.ToString(), At("stays where it is", undone)));
        continue;
      }
    }
    if (Load(address, entry)) {
      box.letters.erase(current);
      continue;
    }
    in_turn = in_turn && (entry.content || entry.set_aside);
    if (!in_turn || !entry.content) continue;
    const absl::Status status = Open(position, address, entry);
    if (status.ok() || (absl::IsNotFound(status) && !ticking)) continue;
    entry.set_aside = true;
    entry.content.reset();
    options_.on_problem(At(address.ToString(), At("stays where it is", status)));
  }
  if (looked_at == 0) SetHeld(position, box, false);
  return looked_at > 0 || any_taken;
}

bool PostOffice::Visit(ColumnPos position, Mailbox& box, bool ticking) {
  const TrackedObject* column = keeper_.residents().Find(position);
  if (column != nullptr && column->live) return Empty(position, box, ticking);
  // What has been read may be taken by another server before the column is here again.
  std::optional<Clock::time_point> oldest;
  for (auto& [name, entry] : box.letters) {
    entry.content.reset();
    entry.loading.reset();
    if (entry.kind == Letter::Kind::kMessage && !entry.set_aside &&
        keeper_.pieces().Find(entry.piece) == nullptr)
      oldest = std::min(oldest.value_or(entry.seen), entry.seen);
  }
  const bool wanted = oldest && (!options_.may_claim || options_.may_claim(position));
  SetHeld(position, box, wanted && Clock::now() - *oldest >= kUnclaimedAfter);
  return wanted && !box.holds;
}

void PostOffice::Update(bool ticking) {
  for (const ColumnPos position : std::exchange(active_, {})) {
    Mailbox& box = boxes_.at(position);
    if (Visit(position, box, ticking)) active_.insert(position);
    if (!box.letters.empty()) continue;
    SetHeld(position, box, false);
    active_.erase(position);
    boxes_.erase(position);
  }
}

void PostOffice::Close() {
  closed_ = true;
  active_.clear();
  boxes_.clear();
}

}  // namespace worldkeep
