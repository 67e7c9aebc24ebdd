package worldkeep.client;

import java.util.UUID;
import worldkeep.v1.Address;

/** Makes the addresses of objects, in the form in which the service gives them back. */
public final class Addresses {
  private Addresses() {}

  /** Returns that of a column. {@code x} and {@code z} are a block's, shifted right by five. */
  public static Address column(String world, int x, int z) {
    return Address.newBuilder()
        .setColumn(Address.Column.newBuilder().setWorld(world).setX(x).setZ(z))
        .build();
  }

  /** Returns that of a player. */
  public static Address player(String group, UUID uuid) {
    return Address.newBuilder()
        .setPlayer(Address.Player.newBuilder().setGroup(group).setUuid(uuid.toString()))
        .build();
  }

  /** Returns that of a world's resource, such as {@code config.json}. */
  public static Address worldResource(String world, String name) {
    return Address.newBuilder()
        .setWorldResource(Address.WorldResource.newBuilder().setWorld(world).setName(name))
        .build();
  }

  /** Returns that of a group's resource, such as {@code warps.json}. */
  public static Address groupResource(String group, String name) {
    return Address.newBuilder()
        .setGroupResource(Address.GroupResource.newBuilder().setGroup(group).setName(name))
        .build();
  }

  /** Returns the address by which all of a world is claimed. */
  public static Address world(String world) {
    return Address.newBuilder().setWorld(world).build();
  }

  /** Names the object for a person. */
  public static String describe(Address address) {
    Address.Column column = address.getColumn();
    Address.WorldResource ofWorld = address.getWorldResource();
    Address.GroupResource ofGroup = address.getGroupResource();
    return switch (address.getKindCase()) {
      case COLUMN ->
          "column " + column.getX() + "," + column.getZ() + of("world", column.getWorld());
      case PLAYER ->
          "player " + address.getPlayer().getUuid() + of("group", address.getPlayer().getGroup());
      case WORLD_RESOURCE -> ofWorld.getName() + of("world", ofWorld.getWorld());
      case GROUP_RESOURCE -> ofGroup.getName() + of("group", ofGroup.getGroup());
      case WORLD -> "world \"" + address.getWorld() + "\"";
      default -> "an object of an unknown kind";
    };
  }

  private static String of(String kind, String owner) {
    return " of " + kind + " \"" + owner + "\"";
  }
}
