package com.hypixel.hytale.server.core.universe.world.storage;

import com.hypixel.hytale.component.ComponentRegistry;

public class EntityStore {
  public static final ComponentRegistry<EntityStore> REGISTRY = new ComponentRegistry<>();
}
