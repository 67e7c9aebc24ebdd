// Sends a World's letters, and takes in those for its columns. A letter is deleted in the commit
// that saves what it has caused, so it takes effect once, whoever is killed and when.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "chunks/cell_request.h"
#include "records/letters.h"
#include "world/loading/column_loader.h"

namespace worldkeep {

class Mailboxes {
 public:
  using Handler = std::function<void(ColumnPos, const void* message)>;

  Mailboxes(WorldStorage& storage, ObjectTracker& tracker, ColumnLoader& columns);

  // As those of a World. `with` is as for a transfer.
  Future<Done> Send(ColumnPos to, const detail::ComponentDefinition& type, const void* message,
                    std::optional<detail::AnyRef> with);
  Future<Done> Request(const CellRequest& request, std::optional<detail::AnyRef> with);
  void Handle(const detail::ComponentDefinition& type, Handler handler);

  // Says that a resource of the world has been written or deleted.
  void NoteLetter(const std::string& name, bool is_there);
  void NoteEntered(ColumnPos position);
  // Called between ticks. Until `ticking`, a message without a handler waits and is not reported.
  void Update(bool ticking);
  // From now on it takes nothing in.
  void Close();

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    Letter::Kind kind;
    Clock::time_point seen = Clock::now();
    Clock::time_point not_before{};
    std::optional<Future<Resource>> loading{};
    std::optional<Resource> content{};
    UnitId unit = 0;                         // from being taken until that is saved
    bool set_aside = false;                  // it cannot be taken, which has been reported
    std::optional<Future<Done>> deletion{};  // fails if what it has caused is undone
  };

  struct Mailbox {
    std::map<std::string, Entry> letters;
    bool holds = false;  // its column
  };

  Future<Done> SendLetter(ColumnPos to, Document content,
                          absl::StatusOr<std::optional<ObjectTracker::Side>> with);
  absl::StatusOr<std::optional<ObjectTracker::Side>> SideOf(std::optional<detail::AnyRef> with);
  // Each returns whether there is more to do there without a further update.
  bool Visit(ColumnPos position, Mailbox& box, bool ticking);
  bool TakeLetters(ColumnPos position, Mailbox& box, bool ticking);
  // Returns whether it is gone.
  bool Load(const Address& address, Entry& entry);
  // NOT_FOUND if it has no handler.
  absl::Status Take(ColumnPos position, const Address& address, Entry& entry);
  // What is to be done for a message.
  absl::StatusOr<std::function<void()>> ActionFor(ColumnPos position, const Document& letter);
  void SetHeld(ColumnPos position, Mailbox& box, bool holds);

  WorldStorage& storage_;
  ObjectTracker& tracker_;
  ColumnLoader& columns_;
  Codec<CellRequest> cell_codec_ = CellRequest::MakeCodec();
  std::map<const detail::ComponentDefinition*, Handler> handlers_;
  std::map<ColumnPos, Mailbox> boxes_;
  std::set<ColumnPos> active_;
  bool closed_ = false;
};

}  // namespace worldkeep
