#include "worldkeep/ecs/conformance.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "util/errors.h"
#include "worldkeep/codecs/bson.h"

namespace worldkeep::detail {
namespace {

using Kind = Shape::Kind;

// A value to try, and the path of the field that it is to prove.
struct Probe {
  std::string path;
  Value value;
};

Value Zero(const Shape& shape);

// Values of a field without fields of its own. A validator may well refuse some of them.
Array Scalars(const Shape& shape, const FieldShape& field) {
  const double least = field.least.value_or(0);
  const double most = field.most.value_or(least + 2);
  if (shape.name == "Duration") {
    return {"PT1.5S", fmt::format("PT{:f}S", least), fmt::format("PT{:f}S", most)};
  }
  if (shape.name == "Color") return {"#102030", "#40506070"};
  switch (shape.kind) {
    case Kind::kBool:
      return {true, false};
    case Kind::kInteger:
      return {1, 2, least, most};
    case Kind::kNumber:
      return {0.5, 1.25, least, most};
    case Kind::kString:
      return {"a", "b"};
    case Kind::kBytes:
      return {Bytes(4, 1), Bytes(4, 2)};
    case Kind::kUuid:
      return {Uuid{1, 2}, Uuid{3, 4}};
    case Kind::kDocument:
      return {Document{{"A", 1}}, Document()};
    case Kind::kEnum:
      return {shape.choices.begin(), shape.choices.end()};
    case Kind::kHolder:
      return {Document{{"Components", Document{{"conformance probe", Document()}}}}};
    default:
      return {};
  }
}

// A path with no value to try still gets a probe, a null one, so that it is asked about.
std::vector<Probe> Probes(const Shape& shape, const FieldShape& field, const Value& base,
                          const std::string& path) {
  std::vector<Probe> probes;
  if (shape.element) {
    probes = Probes(*shape.element, field, Zero(*shape.element), path);
    for (Probe& probe : probes) {
      if (shape.kind == Kind::kList) probe.value = Array{probe.value};
      if (shape.kind == Kind::kMap) probe.value = Document{{"key", probe.value}};
    }
    return probes;
  }
  if (shape.kind != Kind::kStruct) {
    for (Value& value : Scalars(shape, field)) probes.push_back({path, std::move(value)});
    if (probes.empty()) probes.push_back({path, {}});
    return probes;
  }
  const Document whole = base.As<Document>() != nullptr ? *base.As<Document>() : Document();
  for (const FieldShape& inner : shape.fields) {
    if (inner.transient) continue;
    const Value* now = whole.Find(inner.key);
    for (Probe& probe : Probes(*inner.shape, inner, now != nullptr ? *now : inner.default_value,
                               path + "." + inner.key)) {
      Document changed = whole;
      changed.Set(inner.key, std::move(probe.value));
      probes.push_back({std::move(probe.path), std::move(changed)});
    }
  }
  return probes;
}

Value Zero(const Shape& shape) {
  Document document;
  if (shape.version > 0) document.Append("Version", shape.version);
  for (const FieldShape& field : shape.fields) {
    if (!field.transient) document.Append(field.key, field.default_value);
  }
  return document;
}

// Each value without fields, by the path of its field. Numbers are all doubles, and what is left
// out has its default, so that two encodings of the same thing give the same.
using Leaves = std::map<std::string, Array>;

void Flatten(const Shape& shape, const Value& value, const std::string& path, Leaves& leaves) {
  const auto* document = value.As<Document>();
  if (shape.kind == Kind::kOptional) {
    if (!value.is_null()) Flatten(*shape.element, value, path, leaves);
  } else if (shape.element && value.As<Array>() != nullptr) {
    for (const Value& each : *value.As<Array>()) Flatten(*shape.element, each, path, leaves);
  } else if (shape.element && document != nullptr) {
    for (const Field& each : document->fields()) Flatten(*shape.element, each.value, path, leaves);
  } else if (shape.kind == Kind::kStruct && document != nullptr) {
    for (const FieldShape& field : shape.fields) {
      const Value* held = document->Find(field.key);
      if (field.transient) continue;
      Flatten(*field.shape, held ? *held : field.default_value, path + "." + field.key, leaves);
    }
  } else if (const auto number = ReadNumber(value, HUGE_VAL); number.ok()) {
    leaves[path].emplace_back(static_cast<double>(static_cast<float>(*number)));
  } else if (const auto time = DurationCodec().Decode(value); time.ok()) {
    leaves[path].emplace_back(time->count());
  } else {
    leaves[path].push_back(value);
  }
}

class Checker {
 public:
  Checker(const ComponentDefinition& definition, std::vector<std::string>& faults)
      : definition_(definition), faults_(faults) {}

  void Check(const Array& samples) {
    Value base = definition_.Write(definition_.defaults);
    Leaves defaults = LeavesOf(base);
    if (const absl::Status status = RoundTrip(base).status(); !status.ok()) {
      if (samples.empty()) {
        return Fault(definition_.name, "its defaults do not load: " + MessageOf(status));
      }
      base = samples.front();
    }
    for (const Value& sample : samples) TrySample(sample, defaults);
    const std::vector<Probe> probes = Probes(*definition_.codec->shape, {}, base, definition_.name);
    for (const Probe& probe : probes) TryProbe(probe, LeavesOf(base));
    for (const Probe& probe : probes) {
      if (!proven_.insert(probe.path).second) continue;
      Fault(probe.path, doubts_.contains(probe.path)
                            ? doubts_[probe.path]
                            : "no value was found that changes it; give a sample that does");
    }
  }

 private:
  void Fault(const std::string& path, const std::string& what) {
    faults_.push_back(path + ": " + what);
  }

  Leaves LeavesOf(const Value& value) const {
    Leaves leaves;
    Flatten(*definition_.codec->shape, value, definition_.name, leaves);
    return leaves;
  }

  absl::StatusOr<Value> RoundTrip(const Value& value) const {
    WK_ASSIGN_OR_RETURN(const std::string bytes, ToBson({{"Component", value}}));
    WK_ASSIGN_OR_RETURN(const Document stored, FromBson(bytes));
    WK_ASSIGN_OR_RETURN(const AnyComponent loaded, definition_.Load(stored.fields()[0].value));
    return definition_.Write(loaded.value);
  }

  void TrySample(const Value& sample, Leaves& defaults) {
    const absl::StatusOr<Value> back = RoundTrip(sample);
    if (!back.ok()) {
      return Fault(definition_.name, "a sample does not load: " + MessageOf(back.status()));
    }
    Leaves returned = LeavesOf(*back);
    for (const auto& [path, values] : LeavesOf(sample)) {
      if (returned[path] != values) Fault(path, "a sample's value does not survive a round trip");
      if (defaults[path] != values) proven_.insert(path);
    }
  }

  void TryProbe(const Probe& probe, Leaves base) {
    const absl::StatusOr<Value> back = RoundTrip(probe.value);
    Leaves sent = LeavesOf(probe.value);
    if (!back.ok() || sent[probe.path] == base[probe.path]) return;
    Leaves returned = LeavesOf(*back);
    if (returned[probe.path] != sent[probe.path]) {
      doubts_[probe.path] = "its value does not survive a round trip";
      return;
    }
    for (const auto& [path, values] : returned) {
      if (sent[path] == values) continue;
      doubts_[probe.path] = "changing it also changes " + path;
      return;
    }
    proven_.insert(probe.path);
  }

  const ComponentDefinition& definition_;
  std::vector<std::string>& faults_;
  std::set<std::string> proven_;
  std::map<std::string, std::string> doubts_;
};

}  // namespace

absl::Status CheckConformance(const AnyRegistry& registry,
                              const std::vector<const AnyHolder*>& samples) {
  std::vector<std::string> faults;
  for (const auto& [name, definition] : registry.definitions()) {
    if (!definition.codec) continue;
    Array encoded;
    for (const AnyHolder* sample : samples) {
      const void* component = sample->Find(definition);
      if (component != nullptr) encoded.push_back(definition.codec->write(component));
    }
    Checker(definition, faults).Check(encoded);
  }
  return faults.empty() ? absl::OkStatus() : FailedPrecondition("{}", fmt::join(faults, "\n"));
}

}  // namespace worldkeep::detail
