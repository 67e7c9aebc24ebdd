import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import worldkeep.client.Addresses;
import worldkeep.client.Client;
import worldkeep.client.Contents;
import worldkeep.client.Lease;
import worldkeep.client.Loaded;
import worldkeep.client.ViewStream;
import worldkeep.v1.Address;
import worldkeep.v1.ClaimRequest;
import worldkeep.v1.Column;
import worldkeep.v1.ColumnEdit;
import worldkeep.v1.Encoding;
import worldkeep.v1.WatchViewsRequest;
import worldkeep.v1.WatchViewsResponse;

/**
 * Claims a column of the demo world, puts a lantern in it, and sees it arrive in a view. It takes
 * the service's address.
 */
public final class Lantern {
  private static final String WORLD = "demo";
  private static final Encoding ENCODING = Encoding.ENCODING_COMPACT;

  private Lantern() {}

  /** Runs the example. */
  public static void main(String[] arguments) throws InterruptedException {
    String address = arguments.length > 0 ? arguments[0] : "127.0.0.1:7450";
    var view = WatchViewsRequest.newBuilder().setWorld(WORLD).setEncoding(ENCODING).setCells(true);
    view.addViewsBuilder().setRadius(0);
    BlockingQueue<WatchViewsResponse.Update> seen = new LinkedBlockingQueue<>();

    try (Client client = Client.to(address).name("lantern").connect();
        Lease lease = client.openLease(Duration.ofSeconds(10), new Lease.Listener() {}).join()) {
      ViewStream stream = client.watchViews(view.build(), at -> seen.addAll(at.getColumnsList()));
      List<Address> home = List.of(Addresses.column(WORLD, 0, 0));
      Loaded loaded =
          lease.claim(home, ENCODING, ClaimRequest.Mode.MODE_ASK, Duration.ofSeconds(30))
              .join()
              .get(0);
      Column column = Contents.column(loaded.content().orElseThrow());
      String before = Contents.blockAt(column, 0, 120, 0);
      seen.take(); // the column as it was

      var edit = ColumnEdit.newBuilder();
      edit.addCellsBuilder().setY(120).setBlock(before.equals("Empty") ? "Deco_Lantern" : "Empty");
      lease.commit(List.of(loaded.write().setEdit(edit).build()), home).join();
      System.out.println(before + " became " + seen.take().getChanges().getCells(0).getBlock());
      stream.close();
    }
  }
}
