#include "jobs/plan.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/ranges.h>

#include "util/errors.h"
#include "util/text.h"
#include "worldkeep/chunks/palette.h"
#include "worldkeep/codecs/json.h"
#include "worldkeep/codecs/standard_codecs.h"

namespace worldkeep {
namespace {

using Op = PlanStep::Op;

struct Form {
  std::string_view name;
  Op op;
  std::string_view required;
  std::string_view optional;
};

constexpr std::array<Form, 12> kForms = {{
    {"rename_block", Op::kRenameBlock, "from to", ""},
    {"replace_block", Op::kReplaceBlock, "to", "from matching"},
    {"rename_fluid", Op::kRenameFluid, "from to", ""},
    {"replace_fluid", Op::kReplaceFluid, "to", "from matching level"},
    {"rename_component", Op::kRenameComponent, "from to", "version"},
    {"drop_component", Op::kDropComponent, "component", "version"},
    {"set_version", Op::kSetVersion, "component to", "from"},
    {"rename_field", Op::kRenameField, "component field to", "version"},
    {"default_field", Op::kDefaultField, "component field value", "version"},
    {"drop_field", Op::kDropField, "component field", "version"},
    {"replace_value", Op::kReplaceValue, "from to", "key component version"},
    {"remove_mod", Op::kRemoveMod, "matching", ""},
}};

// A column needs these, so no step may change them.
constexpr std::array<std::string_view, 10> kStructural = {"WorldChunk",
                                                          "ChunkColumn",
                                                          "BlockChunk",
                                                          "EnvironmentChunk",
                                                          "BlockComponentChunk",
                                                          "EntityChunk",
                                                          "ChunkSection",
                                                          "Block",
                                                          "Fluid",
                                                          "BlockPhysics"};

bool IsComment(std::string_view key) {
  return key == "comment" || key == "$Comment" || key == "$comment";
}

// The line of each key of the root, of each step, and of each key of a step. It takes valid JSON.
class Lines {
 public:
  explicit Lines(std::string_view text) {
    int line = 1;
    int depth = 0;
    int step = -1;
    std::string last;
    bool in_steps = false;
    bool expects_step = false;
    for (size_t i = 0; i < text.size(); ++i) {
      const char each = text[i];
      if (each == '\n') ++line;
      if (std::string_view(" \t\r\n").find(each) != std::string_view::npos) continue;
      if (std::exchange(expects_step, false)) lines_[{++step, ""}] = line;
      if (each == '"') {
        const size_t start = ++i;
        while (text[i] != '"') i += text[i] == '\\' ? 2 : 1;
        last = text.substr(start, i - start);
      } else if (each == ':' && depth == 1) {
        in_steps = last == "steps";
        lines_[{-1, last}] = line;
      } else if (each == ':' && depth == 3 && in_steps) {
        lines_[{step, last}] = line;
      }
      depth += each == '{' || each == '[' ? 1 : each == '}' || each == ']' ? -1 : 0;
      expects_step = in_steps && depth == 2 && (each == '[' || each == ',');
    }
  }

  // A step of -1 is the root.
  absl::Status At(int step, const std::string& key, const absl::Status& status) const {
    auto found = lines_.find({step, key});
    if (found == lines_.end()) found = lines_.find({step, ""});
    return worldkeep::At(fmt::format("line {}", found == lines_.end() ? 1 : found->second), status);
  }

 private:
  std::map<std::pair<int, std::string>, int> lines_;
};

class StepReader {
 public:
  explicit StepReader(const Document& fields) : fields_(fields) {}

  absl::StatusOr<PlanStep> Read() {
    WK_ASSIGN_OR_RETURN(const Form* form, ReadForm());
    step_.op = form->op;
    step_.label = form->name;
    for (const Field& field : fields_.fields()) {
      key_ = field.key;
      WK_RETURN_IF_ERROR(AtKey(key_, Take(field.value)));
    }
    if (step_.op == Op::kRemoveMod &&
        step_.matching.find_first_not_of("*?_") == std::string::npos) {
      key_ = "matching";
      return Invalid("matching: that is every name; give the mod's own, such as MyMod_*");
    }
    key_ = "to";
    if (step_.op == Op::kReplaceBlock || step_.op == Op::kReplaceFluid) {
      if (step_.from.is_null() == step_.matching.empty())
        return Invalid("give one of \"from\" and \"matching\"");
    } else if (step_.is_of_cells() && step_.to == Value(kEmpty)) {
      return Invalid("to: removing is not renaming; use replace_{}",
                     step_.op == Op::kRenameBlock ? "block" : "fluid");
    }
    if (fields_.Find("from") != nullptr && step_.from == step_.to && !step_.level)
      return Invalid("\"from\" and \"to\" are the same");
    if (step_.op == Op::kReplaceValue && step_.key.empty() &&
        step_.from.As<std::string>() == nullptr && step_.from.As<Uuid>() == nullptr) {
      key_ = "from";
      return Invalid(
          "from: what is not text could mean anything anywhere; say with \"key\" under which key");
    }
    return std::move(step_);
  }

  // The key at which reading failed.
  const std::string& key() const { return key_; }

 private:
  absl::StatusOr<const Form*> ReadForm() {
    key_ = "op";
    const auto* name = fields_.Get<std::string>("op");
    const auto* form =
        name == nullptr ? kForms.end() : std::ranges::find(kForms, *name, &Form::name);
    if (form == kForms.end()) {
      std::array<std::string_view, kForms.size()> names;
      std::ranges::transform(kForms, names.begin(), &Form::name);
      return Invalid("op: expected one of {}", fmt::join(names, ", "));
    }
    std::vector<std::string_view> allowed = Split(form->required, ' ');
    if (!form->optional.empty())
      std::ranges::copy(Split(form->optional, ' '), std::back_inserter(allowed));
    std::set<std::string> seen;
    for (const Field& field : fields_.fields()) {
      key_ = field.key;
      if (IsComment(key_)) continue;
      if (!seen.insert(key_).second) return Invalid("\"{}\" is given twice", key_);
      if (key_ != "op" && std::ranges::count(allowed, key_) == 0)
        return Invalid("{} has no \"{}\"; it takes {}", form->name, Printable(key_),
                       fmt::join(allowed, ", "));
    }
    key_.clear();
    for (const std::string_view required : Split(form->required, ' ')) {
      if (fields_.Find(required) == nullptr)
        return Invalid("{} needs \"{}\"", form->name, required);
    }
    return form;
  }

  static absl::StatusOr<std::string> Name(const Value& value) {
    const auto* text = value.As<std::string>();
    if (text == nullptr || text->empty() || text->size() > kMaxNameBytes ||
        Printable(*text) != *text)
      return Invalid("expected a name, of at most {} bytes", kMaxNameBytes);
    const auto padded = [text](std::string_view space) {
      return text->starts_with(space) || text->ends_with(space);
    };
    if (padded(" ") || padded("\xc2\xa0"))
      return Invalid("\"{}\" begins or ends with a space", *text);
    return *text;
  }

  static absl::StatusOr<std::string> ComponentName(const Value& value) {
    WK_ASSIGN_OR_RETURN(std::string name, Name(value));
    if (std::ranges::count(kStructural, name) > 0)
      return Invalid("{} is a part of every column, and cannot be changed so", name);
    return name;
  }

  absl::Status Take(const Value& value) {
    const bool from = key_ == "from";
    if (key_ == "op" || IsComment(key_)) return absl::OkStatus();
    if (key_ == "version" || (step_.op == Op::kSetVersion && key_ != "component")) {
      WK_ASSIGN_OR_RETURN(const auto number, DefaultCodec<int32_t>().Decode(value));
      if (key_ != "version") (from ? step_.from : step_.to) = number;
      if (key_ != "to") step_.version = number;
    } else if (key_ == "level") {
      WK_ASSIGN_OR_RETURN(step_.level, detail::ReadInteger(value, 1, 15));
    } else if (key_ == "component") {
      WK_ASSIGN_OR_RETURN(step_.component, ComponentName(value));
    } else if (key_ == "matching" || key_ == "key") {
      WK_ASSIGN_OR_RETURN((key_ == "key" ? step_.key : step_.matching), Name(value));
    } else if (key_ == "field") {
      return TakeField(value);
    } else if (key_ == "value" || step_.op == Op::kReplaceValue) {
      if (from && (value.As<Document>() != nullptr || value.As<Array>() != nullptr))
        return Invalid("expected a single value");
      (from ? step_.from : step_.to) = value;
    } else {
      WK_ASSIGN_OR_RETURN(std::string name,
                          step_.op == Op::kRenameComponent ? ComponentName(value) : Name(value));
      if (from && name == kEmpty && step_.is_of_cells())
        return Invalid("{} is every cell that holds nothing, stored or not, and cannot be replaced",
                       name);
      if (step_.op == Op::kRenameField && name.find('.') != std::string::npos)
        return Invalid("expected the field's new key alone, without its path");
      if (from && step_.op == Op::kRenameComponent) step_.component = name;
      (from ? step_.from : step_.to) = std::move(name);
    }
    return absl::OkStatus();
  }

  absl::Status TakeField(const Value& value) {
    WK_ASSIGN_OR_RETURN(const std::string path, Name(value));
    for (const std::string_view part : Split(path, '.')) {
      if (part.empty() || part.find('[') != std::string_view::npos)
        return Invalid("expected a path such as Inventory.Items.*.Id");
      step_.field.emplace_back(part);
    }
    return step_.field.back() == "*" ? Invalid("the path must end with a key") : absl::OkStatus();
  }

  const Document& fields_;
  PlanStep step_;
  std::string key_;
};

}  // namespace

absl::StatusOr<std::vector<PlanStep>> ParsePlan(std::string_view text) {
  const absl::StatusOr<Document> plan = FromJson(text);
  if (absl::IsOutOfRange(plan.status()))
    return Invalid("line 1: {}; a plan is {{\"steps\": [...]}}", MessageOf(plan.status()));
  WK_RETURN_IF_ERROR(plan.status());
  const Lines lines(text);
  for (const Field& field : plan->fields()) {
    if (IsComment(field.key) || &field.value == plan->Find("steps")) continue;
    return lines.At(
        -1, field.key,
        Invalid("unexpected \"{}\"; a plan is {{\"steps\": [...]}}", Printable(field.key)));
  }
  const auto* list = plan->Get<Array>("steps");
  if (list == nullptr || list->empty())
    return lines.At(-1, "steps", Invalid("expected \"steps\", with a list of at least one"));
  std::vector<PlanStep> steps;
  for (const Value& value : *list) {
    const auto index = static_cast<int>(&value - list->data());
    const std::string name = fmt::format("step {}", index + 1);
    if (value.As<Document>() == nullptr)
      return lines.At(index, "", Invalid("{}: expected an object with \"op\"", name));
    StepReader reader(*value.As<Document>());
    absl::StatusOr<PlanStep> step = reader.Read();
    if (!step.ok()) return lines.At(index, reader.key(), At(name, step.status()));
    step->label = fmt::format("{}, {}", name, step->label);
    if (step->op == Op::kRemoveMod) {
      for (const Op op : {Op::kReplaceBlock, Op::kReplaceFluid})
        steps.push_back({.op = op, .label = step->label, .to = kEmpty, .matching = step->matching});
    }
    steps.push_back(*std::move(step));
  }
  return steps;
}

}  // namespace worldkeep
