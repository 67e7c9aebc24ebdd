/**
 * A client of worldkeep for any game on the JVM. Start at {@link worldkeep.client.Client}.
 *
 * <p>Requests and answers are the messages of the package {@code worldkeep.v1}, which the {@code
 * .proto} files document. No method blocks unless it says so, and a future fails with a {@link
 * worldkeep.client.WorldkeepException}. Futures complete, and listeners run, on the client's own
 * threads.
 */
package worldkeep.client;
