package worldkeep.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import worldkeep.standin.ServiceProcess;

/** Assertions, and what the build tells the tests. */
public final class Checks {
  public static final String PROGRAM = System.getProperty("worldkeep.program");
  public static final String JAVA = Path.of(System.getProperty("java.home"), "bin/java").toString();

  private Checks() {}

  /** For what happens in its own time. The test's time limit ends it. */
  public static void waitUntil(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(10);
    }
  }

  public static void assertContains(String wanted, String text) {
    assertTrue(text.contains(wanted), () -> "\"" + wanted + "\" is not in: " + text);
  }

  public static Throwable failureOf(CompletableFuture<?> future) {
    return assertThrows(CompletionException.class, future::join).getCause();
  }

  /** Makes NAME.pem and NAME.key, which are good for that address. */
  public static String[] tlsFlags(Path folder, String name, String address) throws Exception {
    String certificate = folder.resolve(name + ".pem").toString();
    String key = folder.resolve(name + ".key").toString();
    var openssl =
        new ProcessBuilder(
            "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
            "-nodes", "-subj", "/CN=" + name, "-addext", "subjectAltName=IP:" + address,
            "-out", certificate, "-keyout", key);
    assertEquals(0, openssl.start().waitFor());
    return new String[] {"--tls-cert", certificate, "--tls-key", key};
  }

  public static String newToken(ServiceProcess service, String name) throws IOException {
    return service.run("token", "create", name, "--role", "write").getString("token").getValue();
  }
}
