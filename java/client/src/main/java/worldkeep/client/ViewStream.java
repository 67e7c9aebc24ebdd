package worldkeep.client;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import worldkeep.v1.Address;
import worldkeep.v1.LoadedObject;
import worldkeep.v1.Position;
import worldkeep.v1.Revision;
import worldkeep.v1.StreamsGrpc;
import worldkeep.v1.WatchViewsRequest;
import worldkeep.v1.WatchViewsResponse;

/**
 * The columns in some views, and then what changes in them. After a break it resumes by itself, and
 * only what differs is sent. Threads may share it.
 *
 * <p>The listener gets one response for each mark, with all that came since the last. Drop its
 * {@code unloaded}, and then apply its {@code columns} in order: every column is then as it was at
 * the mark's revision. The stream waits while the listener runs, and fails if that throws.
 */
public final class ViewStream implements AutoCloseable {
  // It is of no universe, so a column that is held at it is sent again.
  private static final Revision UNKNOWN = Revision.newBuilder().setNumber(1).build();

  private final ResumingCall<WatchViewsRequest, WatchViewsResponse> call = new ResumingCall<>();
  private final Consumer<WatchViewsResponse> listener;
  private final Map<Position, WatchViewsRequest.Held> held = new HashMap<>();
  private WatchViewsRequest request;

  ViewStream(
      Connection connection, WatchViewsRequest first, Consumer<WatchViewsResponse> listener) {
    this.listener = listener;
    request = first.toBuilder().clearHave().build();
    first.getHaveList().forEach(each -> held.put(each.getPosition(), each));
    call.start(connection, node -> open(connection, node));
  }

  /** Replaces the views. Returns the number that marks have as their {@code request} after it. */
  public long move(List<WatchViewsRequest.View> views) {
    synchronized (call) {
      long number = request.getNumber() + 1;
      request = request.toBuilder().clearViews().addAllViews(views).setNumber(number).build();
      call.send(request);
      return number;
    }
  }

  /** Returns a future that completes when the stream is closed, or fails if it cannot go on. */
  public CompletableFuture<Void> done() {
    return call.done();
  }

  @Override
  public void close() {
    call.close();
  }

  private Call<WatchViewsRequest, WatchViewsResponse> open(Connection connection, Node node) {
    List<WatchViewsResponse> unmarked = new ArrayList<>();
    Consumer<WatchViewsResponse> sink =
        response -> {
          unmarked.add(response);
          if (response.hasMark()) {
            WatchViewsResponse all = merge(unmarked);
            unmarked.clear();
            remember(all);
            listener.accept(all);
          }
        };
    var opened =
        connection.start(
            node, StreamsGrpc.getWatchViewsMethod(), Connection.FOREVER,
            new Fragments<>(WatchViewsResponse.parser(), WatchViewsResponse::getFragment, sink));
    opened.send(request.toBuilder().addAllHave(held.values()).build());
    return opened;
  }

  private static WatchViewsResponse merge(List<WatchViewsResponse> responses) {
    var all = WatchViewsResponse.newBuilder();
    Map<Position, List<WatchViewsResponse.Update>> updates = new LinkedHashMap<>();
    for (WatchViewsResponse response : responses) {
      all.addAllUnloaded(response.getUnloadedList()).setMark(response.getMark());
      response.getUnloadedList().forEach(updates::remove);
      for (WatchViewsResponse.Update update : response.getColumnsList()) {
        updates.computeIfAbsent(positionOf(update), none -> new ArrayList<>()).add(update);
      }
    }
    updates.values().forEach(all::addAllColumns);
    return all.build();
  }

  private void remember(WatchViewsResponse response) {
    synchronized (call) {
      response.getUnloadedList().forEach(held::remove);
      for (WatchViewsResponse.Update update : response.getColumnsList()) {
        LoadedObject object = update.getObject();
        var column = WatchViewsRequest.Held.newBuilder().setPosition(positionOf(update));
        if (update.hasHeights()) {
          column.setHeights(update.getHeights());
        }
        if (!object.hasAbsent()) {
          boolean known = object.hasContent() || update.hasChanges();
          column.setRevision(known ? object.getRevision() : UNKNOWN);
        }
        held.put(column.getPosition(), column.build());
      }
    }
  }

  private static Position positionOf(WatchViewsResponse.Update update) {
    Address.Column column = update.getObject().getAddress().getColumn();
    return Position.newBuilder().setX(column.getX()).setZ(column.getZ()).build();
  }
}
