package worldkeep.standin;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.bson.BsonDocument;

/** The real program, and a service of it that keeps its port across restarts. */
public final class ServiceProcess implements AutoCloseable {
  public final Map<String, String> environment = new HashMap<>();

  private final String program;
  private final Path data;
  private String address = "127.0.0.1:0";
  private Process process;

  public ServiceProcess(String program, Path data) {
    this.program = program;
    this.data = data;
  }

  public String address() {
    return address;
  }

  public ServiceProcess start(String... flags) throws IOException {
    List<String> command = new ArrayList<>(List.of(program, "serve", "--json"));
    command.addAll(List.of("--data", data.toString(), "--listen", address));
    command.addAll(List.of(flags));
    var builder = new ProcessBuilder(command);
    Path log = data.resolveSibling(data.getFileName() + ".log");
    builder.redirectError(log.toFile()).environment().putAll(environment);
    process = builder.start();
    String line = Objects.toString(process.inputReader().readLine(), "{}");
    if (!BsonDocument.parse(line).containsKey("address")) {
      throw new IOException("the service has not started: " + line + Files.readString(log));
    }
    address = BsonDocument.parse(line).getString("address").getValue();
    return this;
  }

  /** Runs a command on the data directory, which has to succeed, and gives its JSON. */
  public BsonDocument run(Object... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(program));
    Stream.of(arguments).map(Object::toString).forEach(command::add);
    command.addAll(List.of("--data", data.toString(), "--json"));
    Process run =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    String printed = new String(run.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (run.onExit().join().exitValue() != 0) {
      throw new IOException(command + " has failed: " + printed);
    }
    return BsonDocument.parse(printed);
  }

  public void kill() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  @Override
  public void close() {
    kill();
  }
}
