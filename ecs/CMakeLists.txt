worldkeep_library(ecs
  SOURCES component.cc conformance.cc data_component.cc holder.cc plugin.cc prefabs.cc query.cc
          reference_page.cc registry.cc replication.cc schedule.cc view.cc
          detail/any_store.cc detail/archetype.cc detail/change_log.cc internal/ordering.cc
  PUBLIC worldkeep::codecs)
