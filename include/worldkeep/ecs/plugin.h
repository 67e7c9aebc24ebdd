// Parts of a game that are set up, and then started, in the order of their dependencies. One thread
// at a time uses them. chunks/world.h names the two for a Schema and a World: Plugin and Plugins.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "worldkeep/codecs/status.h"

namespace worldkeep {

struct PluginManifest {
  std::string name;
  std::vector<std::string> dependencies{};
};

namespace detail {

absl::StatusOr<std::vector<size_t>> OrderPlugins(const std::vector<PluginManifest>& manifests);

}  // namespace detail

template <class Registries, class Host>
class BasicPlugin {
 public:
  virtual ~BasicPlugin() = default;

  virtual PluginManifest manifest() const = 0;
  // Registers components. It runs once, before any plugin starts.
  virtual absl::Status Setup(Registries& /*registries*/) { return absl::OkStatus(); }
  // Adds systems. It runs once for each host.
  virtual absl::Status Start(Host& /*host*/) { return absl::OkStatus(); }
};

// It must outlive the systems that its plugins add.
template <class Registries, class Host>
class BasicPlugins {
 public:
  template <class P, class... Arguments>
  P& Add(Arguments&&... arguments) {
    set_up_ = false;
    plugins_.push_back(std::make_unique<P>(std::forward<Arguments>(arguments)...));
    return static_cast<P&>(*plugins_.back());
  }

  // A missing dependency or a cycle is named before any plugin is set up.
  absl::Status Setup(Registries& registries) {
    std::vector<PluginManifest> manifests;
    manifests.reserve(plugins_.size());
    for (const auto& plugin : plugins_) manifests.push_back(plugin->manifest());
    WK_ASSIGN_OR_RETURN(order_, detail::OrderPlugins(manifests));
    for (const size_t i : order_) {
      WK_RETURN_IF_ERROR(At("plugin " + manifests[i].name, plugins_[i]->Setup(registries)));
    }
    set_up_ = true;
    return absl::OkStatus();
  }

  absl::Status Start(Host& host) {
    if (!set_up_) return absl::FailedPreconditionError("the plugins have not been set up");
    for (const size_t i : order_) {
      WK_RETURN_IF_ERROR(At("plugin " + plugins_[i]->manifest().name, plugins_[i]->Start(host)));
    }
    return absl::OkStatus();
  }

 private:
  std::vector<std::unique_ptr<BasicPlugin<Registries, Host>>> plugins_;
  std::vector<size_t> order_;
  bool set_up_ = true;
};

}  // namespace worldkeep
