worldkeep_library(ecs
  SOURCES any_store.cc archetype.cc change_log.cc component.cc conformance.cc data_component.cc
          holder.cc ordering.cc plugin.cc prefabs.cc query.cc reference_page.cc registry.cc
          replication.cc schedule.cc view.cc
  PUBLIC worldkeep::codecs)
