#include "storage/format/job_entry.h"

#include "storage/format/keys.h"
#include "worldkeep/codecs/builder_codec.h"
#include "worldkeep/codecs/capnp.h"

namespace worldkeep {
namespace {

// Stores the same bits as an int64.
template <class T>
Codec<T> AsInt64() {
  return ConvertedCodec<T>(
      DefaultCodec<int64_t>(), [](T value) { return static_cast<int64_t>(value); },
      [](int64_t stored) { return static_cast<T>(stored); });
}

Codec<uint64_t> Number() { return AsInt64<uint64_t>(); }

Codec<ColumnPos> PositionCodec() {
  return BuilderCodec<ColumnPos>().Field("X", &ColumnPos::x).Field("Z", &ColumnPos::z);
}

Codec<BlockPos> CellCodec() {
  return BuilderCodec<BlockPos>()
      .Field("X", &BlockPos::x)
      .Field("Y", &BlockPos::y)
      .Field("Z", &BlockPos::z);
}

Codec<JobOrder> OrderCodec() {
  const Codec<Box> box =
      BuilderCodec<Box>().Field("Min", &Box::min, CellCodec()).Field("Max", &Box::max, CellCodec());
  using Beyond = JobOrder::Beyond;
  const Codec<Area> area = BuilderCodec<Area>()
                               .Field("Min", &Area::min, PositionCodec())
                               .Field("Max", &Area::max, PositionCodec());
  const Codec<Beyond> beyond = BuilderCodec<Beyond>()
                                   .Field("X", &Beyond::x)
                                   .Field("Z", &Beyond::z)
                                   .Field("Radius", &Beyond::radius);
  return BuilderCodec<JobOrder>()
      .Field("Kind", &JobOrder::kind, AsInt64<JobKind>())
      .Field("Scope", &JobOrder::scope,
             BuilderCodec<Scope>()
                 .Field("World", &Scope::world)
                 .Field("Area", &Scope::area, OptionalOf(area))
                 .Field("Group", &Scope::group)
                 .Field("Player", &Scope::player))
      .Field("Force", &JobOrder::force)
      .Field("To", &JobOrder::to,
             BuilderCodec<Revision>()
                 .Field("Epoch", &Revision::epoch, Number())
                 .Field("Number", &Revision::number, Number()))
      .Field("Plan", &JobOrder::plan)
      .Field("Beyond", &JobOrder::beyond, OptionalOf(beyond))
      .Field("Untouched", &JobOrder::untouched)
      .Field("Forget", &JobOrder::forget)
      .Field("KeepBlocks", &JobOrder::keep_blocks, OmitDefault())
      .Field("Margin", &JobOrder::margin, AsInt64<uint32_t>(), OmitDefault())
      .Field("Box", &JobOrder::box, OptionalOf(box))
      .Field("Inventory", &JobOrder::inventory, OmitDefault())
      .Field("From", &JobOrder::from, OmitDefault())
      .Field("Offset", &JobOrder::offset, CellCodec(), OmitDefault());
}

Codec<JobStep> StepCodec() {
  const Codec<Address> address = BuilderCodec<Address>()
                                     .Field("Kind", &Address::kind, AsInt64<ObjectKind>())
                                     .Field("Owner", &Address::owner)
                                     .Field("Column", &Address::column, PositionCodec())
                                     .Field("Player", &Address::player)
                                     .Field("Name", &Address::name);
  const Codec<JobReport> report = BuilderCodec<JobReport>()
                                      .Field("Seen", &JobReport::seen, Number())
                                      .Field("Total", &JobReport::total, Number())
                                      .Field("Added", &JobReport::added, Number())
                                      .Field("Changed", &JobReport::changed, Number())
                                      .Field("Removed", &JobReport::removed, Number())
                                      .Field("LeftOutCount", &JobReport::left_out_count, Number())
                                      .Field("Counts", &JobReport::counts, MapOf(Number()))
                                      .Field("Samples", &JobReport::samples)
                                      .Field("Notes", &JobReport::notes)
                                      .Field("LeftOut", &JobReport::left_out);
  return BuilderCodec<JobStep>()
      .Field("Job", &JobStep::job)
      .Field("Run", &JobStep::run, Number())
      .Field("DoneTo", &JobStep::done_to, OptionalOf(address))
      .Field("Report", &JobStep::report, report);
}

const Codec<Job>& JobCodec() {
  static const auto* const kCodec = new Codec<Job>(
      BuilderCodec<Job>()
          .Field("Step", &Job::step, StepCodec())
          .Field("Order", &Job::order, OrderCodec())
          .Field("Author", &Job::author)
          .Field("Worlds", &Job::worlds)
          .Field("Groups", &Job::groups)
          .Field("Lease", &Job::lease, AsInt64<LeaseId>())
          .Field("State", &Job::state, AsInt64<JobState>())
          .Field("Touched", &Job::touched)
          .Field("Before", &Job::before, Number())
          .Field("After", &Job::after, Number())
          .Field("UnixMicros", &Job::time,
                 ConvertedCodec<WallTime>(DefaultCodec<int64_t>(), UnixMicros, WallTimeOf))
          .Field("Point", &Job::point,
                 BuilderCodec<RestorePoint>()
                     .Field("Place", &RestorePoint::place, Number())
                     .Field("Partial", &RestorePoint::partial)
                     .Field("Bases", &RestorePoint::bases, ListOf(Number()))
                     .Field("Name", &RestorePoint::name))
          .Build());
  return *kCodec;
}

}  // namespace

absl::StatusOr<Mutation> EncodeJob(const Job& job) {
  WK_ASSIGN_OR_RETURN(const std::string payload, ToCapnp(*JobCodec().Encode(job).As<Document>()));
  return Seal(JobKey(job.id()), 0, payload);
}

absl::StatusOr<Job> DecodeJob(const Envelope& envelope) {
  WK_ASSIGN_OR_RETURN(Document stored, FromCapnp(envelope.content));
  return JobCodec().Decode(std::move(stored));
}

}  // namespace worldkeep
