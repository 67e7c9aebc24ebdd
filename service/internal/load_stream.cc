#include "worldkeep/service/internal/load_stream.h"

#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/proto/internal/wire.h"
#include "worldkeep/service/internal/encodings.h"
#include "worldkeep/storage/internal/universe.h"

namespace worldkeep {
namespace {

// A message is sent once it has this much.
constexpr size_t kMessageBytes = size_t{256} << 10;
// A larger object goes in fragments of this size. Clients refuse messages beyond 4 MiB by default.
constexpr size_t kFragmentBytes = size_t{3} << 20;

class LoadStream final : public grpc::ServerWriteReactor<v1::LoadResponse> {
 public:
  LoadStream(Universe& universe, Executor& executor, grpc::CallbackServerContext& context,
             const v1::LoadRequest& request)
      : executor_(executor), context_(context), encoding_(request.encoding()) {
    executor_.Execute([this, &universe, &request] {
      const absl::Status status = Start(universe, request);
      status.ok() ? SendNext() : Finish(ToWire(status));
    });
  }

  void OnWriteDone(bool ok) override {
    if (!ok) return Finish(grpc::Status::CANCELLED);
    executor_.Execute([this] { SendNext(); });
  }

  void OnDone() override { delete this; }

 private:
  absl::Status Start(Universe& universe, const v1::LoadRequest& request) {
    if (encoding_ == v1::ENCODING_UNSPECIFIED || !v1::Encoding_IsValid(encoding_)) {
      return Invalid("choose an encoding: PACKED, PLAIN or HYTALE");
    }
    WK_ASSIGN_OR_RETURN(Selection selection, FromWire(request));
    WK_ASSIGN_OR_RETURN(LoadCursor cursor, universe.StartLoad(std::move(selection)));
    cursor_ = std::make_unique<LoadCursor>(std::move(cursor));
    return absl::OkStatus();
  }

  void AddObjects() {
    for (size_t bytes = 0; bytes < kMessageBytes && !cursor_->done() && !context_.IsCancelled();) {
      v1::Object& object = *response_.add_objects();
      EncodeObject(cursor_->Next(), encoding_, object);
      const size_t size = object.ByteSizeLong();
      if (size > kFragmentBytes) {
        large_object_ = object.SerializeAsString();
        response_.mutable_objects()->DeleteSubrange(response_.objects_size() - 1, 1);
        return;
      }
      bytes += size;
    }
  }

  void AddFragment() {
    response_.mutable_fragment()->set_data(large_object_.substr(sent_, kFragmentBytes));
    sent_ += kFragmentBytes;
    if (sent_ < large_object_.size()) return;
    response_.mutable_fragment()->set_last(true);
    std::string().swap(large_object_);
    sent_ = 0;
  }

  void SendNext() {
    response_.Clear();
    ToWire(cursor_->revision(), *response_.mutable_revision());
    if (large_object_.empty()) AddObjects();
    if (!large_object_.empty() && response_.objects().empty()) AddFragment();
    if (context_.IsCancelled()) return Finish(grpc::Status::CANCELLED);
    if (!cursor_->done() || !large_object_.empty()) return StartWrite(&response_);

    StartWriteAndFinish(&response_, {}, grpc::Status::OK);
  }

  Executor& executor_;
  grpc::CallbackServerContext& context_;
  v1::Encoding encoding_;
  std::unique_ptr<LoadCursor> cursor_;
  v1::LoadResponse response_;
  std::string large_object_;
  size_t sent_ = 0;  // of large_object_
};

}  // namespace

grpc::ServerWriteReactor<v1::LoadResponse>* StartLoadStream(Universe& universe, Executor& executor,
                                                            grpc::CallbackServerContext& context,
                                                            const v1::LoadRequest& request) {
  return new LoadStream(universe, executor, context, request);
}

}  // namespace worldkeep
