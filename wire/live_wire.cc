#include "wire/live_wire.h"

#include "util/errors.h"
#include "wire/plain_document.h"

namespace worldkeep {
namespace {

template <class Message>
void SetHeights(Heights heights, Message& out) {
  if (heights == Heights()) return;
  out.mutable_heights()->set_min(heights.min);
  out.mutable_heights()->set_max(heights.max);
}

template <class Message>
Heights HeightsOf(const Message& in) {
  return in.has_heights() ? Heights{in.heights().min(), in.heights().max()} : Heights();
}

void DetailsToWire(const std::vector<TickingDetails>& all, v1::WatchTickingResponse::Column& out) {
  std::map<std::string_view, uint32_t> places;
  const auto place_of = [&](const std::string& name) {
    const auto [place, added] = places.emplace(name, places.size());
    if (added) out.add_names(name);
    return place->second;
  };
  for (const TickingDetails& each : all) {
    auto& details = *out.add_details();
    details.set_block(place_of(each.block));
    details.set_fluid(place_of(each.fluid.name));
    details.set_fluid_level(each.fluid.level);
    if (each.block_entity) HolderToPlain(*each.block_entity, *details.mutable_block_entity());
  }
}

absl::Status DetailsFromWire(const v1::WatchTickingResponse::Column& in,
                             std::vector<TickingDetails>& all) {
  for (const auto& each : in.details()) {
    if (std::cmp_greater_equal(std::max(each.block(), each.fluid()), in.names_size())) {
      return Invalid("the service sent a cell without its name");
    }
    TickingDetails& details = all.emplace_back(
        TickingDetails{in.names(each.block()),
                       {in.names(each.fluid()), static_cast<uint8_t>(each.fluid_level())}});
    if (each.has_block_entity()) {
      WK_ASSIGN_OR_RETURN(details.block_entity, HolderFromPlain(each.block_entity()));
    }
  }
  return absl::OkStatus();
}

using WireTopics = google::protobuf::RepeatedPtrField<v1::Topic>;

void TopicsToWire(Topics&& topics, WireTopics& out) {
  for (auto& [address, posts] : topics) {
    v1::Topic& topic = *out.Add();
    worldkeep::ToWire(address, *topic.mutable_address());
    for (Post& each : posts) {
      v1::Post& post = *topic.add_posts();
      post.set_key(each.key);
      post.set_payload(std::move(each.payload));
      post.set_lease(static_cast<uint64_t>(each.by));
    }
  }
}

absl::StatusOr<Topics> TopicsFromWire(const WireTopics& in) {
  Topics topics;
  for (const v1::Topic& topic : in) {
    WK_ASSIGN_OR_RETURN(const Address address, worldkeep::FromWire(topic.address()));
    std::vector<Post>& posts = topics[address];
    for (const v1::Post& post : topic.posts())
      posts.push_back({post.key(), post.payload(), LeaseId{post.lease()}});
  }
  return topics;
}

}  // namespace

void ToWire(ShareRequest request, v1::ShareRequest& out) {
  out.set_lease(static_cast<uint64_t>(request.lease));
  out.set_world(request.world);
  out.set_version(request.version);
  ToWire(request.watch, *out.mutable_watch());
  TopicsToWire(std::move(request.topics), *out.mutable_topics());
}

absl::StatusOr<ShareRequest> FromWire(const v1::ShareRequest& in) {
  ShareRequest request{LeaseId{in.lease()}, in.world(), in.version()};
  WK_ASSIGN_OR_RETURN(request.watch, FromWire(in.watch()));
  WK_ASSIGN_OR_RETURN(request.topics, TopicsFromWire(in.topics()));
  return request;
}

void ToWire(ShareUpdate update, v1::ShareResponse& out) {
  out.set_version(update.version);
  out.set_afresh(update.afresh);
  ToWire(update.watched, *out.mutable_watched());
  ToWire(update.unattended, *out.mutable_unattended());
  TopicsToWire(std::move(update.topics), *out.mutable_topics());
  for (const ColumnPos position : update.delivered) ToWire(position, *out.add_delivered());
  for (const auto& [name, is_there] : update.letters)
    is_there ? out.add_new_letters(name) : out.add_gone_letters(name);
  out.set_full(update.full);
}

absl::StatusOr<ShareUpdate> FromWire(const v1::ShareResponse& in) {
  ShareUpdate update{.version = in.version(), .afresh = in.afresh(), .full = in.full()};
  WK_ASSIGN_OR_RETURN(update.watched, FromWire(in.watched()));
  WK_ASSIGN_OR_RETURN(update.unattended, FromWire(in.unattended()));
  WK_ASSIGN_OR_RETURN(update.topics, TopicsFromWire(in.topics()));
  for (const v1::Position& position : in.delivered()) update.delivered.insert(FromWire(position));
  for (const std::string& name : in.new_letters()) update.letters[name] = true;
  for (const std::string& name : in.gone_letters()) update.letters[name] = false;
  return update;
}

void ToWire(const LeaseStatus& status, v1::RenewLeaseResponse& out) {
  out.set_version(status.version);
  out.set_waits_forgotten(status.waits_forgotten);
  for (const auto& [target, by] : status.asked) {
    auto& request = *out.add_asked();
    ToWire(target, *request.mutable_target());
    request.set_by(by);
  }
  ToWire(status.available, *out.mutable_available());
  ToWire(status.lost, *out.mutable_lost());
}

absl::StatusOr<LeaseStatus> FromWire(const v1::RenewLeaseResponse& in) {
  LeaseStatus status{in.version(), in.waits_forgotten()};
  for (const auto& request : in.asked()) {
    WK_ASSIGN_OR_RETURN(Address target, FromWire(request.target()));
    status.asked.push_back({std::move(target), request.by()});
  }
  WK_ASSIGN_OR_RETURN(status.available, FromWire(in.available()));
  WK_ASSIGN_OR_RETURN(status.lost, FromWire(in.lost()));
  return status;
}

void ToWire(const ClaimRequest& request, v1::ClaimRequest& out) {
  out.set_lease(static_cast<uint64_t>(request.lease));
  ToWire(request.targets, *out.mutable_targets());
  out.set_mode(static_cast<v1::ClaimRequest::Mode>(static_cast<int>(request.mode) + 1));
  if (request.load) out.set_encoding(v1::ENCODING_PACKED);
}

absl::StatusOr<ClaimRequest> FromWire(const v1::ClaimRequest& in) {
  if (in.mode() < v1::ClaimRequest::MODE_TRY || in.mode() > v1::ClaimRequest::MODE_FORCE) {
    return Invalid("choose a mode: TRY, WAIT, ASK or FORCE");
  }
  WK_ASSIGN_OR_RETURN(std::vector<Address> targets, FromWire(in.targets()));
  return ClaimRequest{LeaseId{in.lease()}, std::move(targets),
                      static_cast<ClaimMode>(in.mode() - 1),
                      in.encoding() != v1::ENCODING_UNSPECIFIED};
}

void ToWire(const ClaimPage& page, v1::ListClaimsResponse& out) {
  for (const LeaseInfo& each : page.leases) {
    auto& lease = *out.add_leases();
    lease.set_lease(static_cast<uint64_t>(each.id));
    lease.set_holder(each.holder);
    lease.set_remaining_millis(each.remaining.count());
    lease.set_claim_count(each.claims);
  }
  for (const ClaimInfo& each : page.claims) {
    auto& claim = *out.add_claims();
    ToWire(each.target, *claim.mutable_target());
    claim.set_lease(static_cast<uint64_t>(each.lease));
    claim.set_since_revision_number(each.since);
    claim.set_waiting(each.waiting);
  }
}

absl::StatusOr<ClaimPage> FromWire(const v1::ListClaimsResponse& in) {
  ClaimPage page{{}, {}, !in.next_page().empty()};
  for (const auto& each : in.leases()) {
    page.leases.push_back({LeaseId{each.lease()}, each.holder(),
                           std::chrono::milliseconds(each.remaining_millis()), each.claim_count()});
  }
  for (const auto& each : in.claims()) {
    WK_ASSIGN_OR_RETURN(Address target, FromWire(each.target()));
    page.claims.push_back(
        {std::move(target), LeaseId{each.lease()}, each.since_revision_number(), each.waiting()});
  }
  return page;
}

void ToWire(const ViewRequest& request, v1::WatchViewsRequest& out) {
  out.set_encoding(v1::ENCODING_PACKED);
  out.set_world(request.world);
  ToWire(request.as_of, *out.mutable_as_of());
  for (const ColumnView& each : request.views) {
    auto& view = *out.add_views();
    ToWire(each.centre, *view.mutable_centre());
    view.set_radius(each.radius);
    SetHeights(each.heights, view);
  }
  for (const HeldColumn& each : request.have) {
    auto& held = *out.add_have();
    ToWire(each.position, *held.mutable_position());
    ToWire(each.revision, *held.mutable_revision());
    SetHeights(each.heights, held);
  }
  out.set_number(request.number);
}

ViewRequest FromWire(const v1::WatchViewsRequest& in) {
  ViewRequest request{.world = in.world(), .number = in.number(), .as_of = FromWire(in.as_of())};
  for (const auto& view : in.views()) {
    const auto radius = static_cast<int32_t>(std::min<uint32_t>(view.radius(), INT32_MAX));
    request.views.push_back({FromWire(view.centre()), radius, HeightsOf(view)});
  }
  for (const auto& held : in.have()) {
    request.have.push_back({FromWire(held.position()), FromWire(held.revision()), HeightsOf(held)});
  }
  return request;
}

void ToWire(const ViewBatch& batch, v1::WatchViewsResponse& out) {
  for (const ColumnPos position : batch.unloaded) ToWire(position, *out.add_unloaded());
  if (!batch.mark) return;
  ToWire(batch.mark->revision, *out.mutable_mark()->mutable_revision());
  out.mutable_mark()->set_request(batch.mark->request);
  out.mutable_mark()->set_pending(batch.mark->pending);
}

void ToWire(ColumnUpdate update, v1::WatchViewsResponse::Update& out) {
  ToWire(std::move(update.object), *out.mutable_object());
  SetHeights(update.heights, out);
  out.set_partial(update.partial);
  if (!update.kept.empty()) ToWire(std::move(update.kept), *out.mutable_kept());
}

absl::StatusOr<ViewBatch> FromWire(v1::WatchViewsResponse in) {
  ViewBatch batch;
  for (const auto& position : in.unloaded()) batch.unloaded.push_back(FromWire(position));
  for (auto& each : *in.mutable_columns()) {
    ColumnUpdate& update =
        batch.columns.emplace_back(ColumnUpdate{{}, HeightsOf(each), each.partial()});
    WK_ASSIGN_OR_RETURN(update.object, FromWire(std::move(*each.mutable_object())));
    if (each.partial()) {
      WK_ASSIGN_OR_RETURN(update.kept, FromWire(std::move(*each.mutable_kept())));
    }
  }
  if (in.has_mark())
    batch.mark = {FromWire(in.mark().revision()), in.mark().request(), in.mark().pending()};
  return batch;
}

void ToWire(const TickingQuery& query, v1::WatchTickingRequest& out) {
  out.set_world(query.world);
  if (query.area) ToWire(*query.area, *out.mutable_area());
  out.set_details(query.details);
  ToWire(query.resume, *out.mutable_resume());
  ToWire(query.as_of, *out.mutable_as_of());
}

TickingQuery FromWire(const v1::WatchTickingRequest& in) {
  return {in.world(), in.has_area() ? std::optional(FromWire(in.area())) : std::nullopt,
          in.details(), FromWire(in.resume()), FromWire(in.as_of())};
}

void ToWire(const TickingUpdate& update, v1::WatchTickingResponse& out) {
  out.set_afresh(update.afresh);
  for (const TickingColumn& each : update.columns) {
    auto& column = *out.add_columns();
    ToWire(each.position, *column.mutable_position());
    column.set_whole(each.whole);
    column.mutable_started()->Add(each.started.begin(), each.started.end());
    column.mutable_stopped()->Add(each.stopped.begin(), each.stopped.end());
    DetailsToWire(each.details, column);
    if (!each.status.ok()) ToWire(each.status, *column.mutable_failed());
  }
  if (update.mark) ToWire(*update.mark, *out.mutable_mark());
}

absl::StatusOr<TickingUpdate> FromWire(const v1::WatchTickingResponse& in) {
  TickingUpdate update{in.afresh()};
  for (const auto& each : in.columns()) {
    TickingColumn& column =
        update.columns.emplace_back(TickingColumn{FromWire(each.position()),
                                                  each.whole(),
                                                  {each.started().begin(), each.started().end()},
                                                  {each.stopped().begin(), each.stopped().end()}});
    WK_RETURN_IF_ERROR(DetailsFromWire(each, column.details));
    if (each.has_failed()) column.status = FromWire(each.failed());
  }
  if (in.has_mark()) update.mark = FromWire(in.mark());
  return update;
}

}  // namespace worldkeep
