#include "records/health.h"

#include <filesystem>

namespace worldkeep {

Outcome Outcome::Of(Task task, const std::string& place, const absl::Status& status,
                    const std::vector<std::string>& left_out) {
  std::error_code ignored;
  std::string path = std::filesystem::absolute(place, ignored).lexically_normal();
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return {task, std::move(path), std::string(status.message()),
          left_out.empty() ? "" : left_out.front()};
}

}  // namespace worldkeep
