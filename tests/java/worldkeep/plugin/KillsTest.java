package worldkeep.plugin;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import worldkeep.standin.At;
import worldkeep.support.Checks;

class KillsTest extends Site {
  @ParameterizedTest
  @ValueSource(strings = {"well", "down", "full"})
  void killOfTheGameLosesAtMostItsLastSecond(String serviceIs) throws Exception {
    bypassProxy();
    writeSettings(folder);
    Process game =
        new ProcessBuilder(
                Checks.JAVA, "-XX:TieredStopAtLevel=1", "-Dworldkeep.plugin=" + JAR,
                "-cp", System.getProperty("java.class.path"),
                Builder.class.getName(), folder.toString())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    List<String> saves = new ArrayList<>();
    try (BufferedReader printed = game.inputReader()) {
      for (String line = printed.readLine(); line != null; line = printed.readLine()) {
        saves.add(line);
        if (saves.size() == 20 && serviceIs.equals("down")) {
          service.kill();
        } else if (saves.size() == 20 && serviceIs.equals("full")) {
          Files.createFile(root.resolve("full"));
        } else if (saves.size() == 150) {
          game.toHandle().destroyForcibly();
        }
      }
    } finally {
      game.destroyForcibly();
    }
    assertTrue(saves.size() >= 150);
    Files.deleteIfExists(root.resolve("full"));
    if (serviceIs.equals("down")) {
      service.start();
    }
    boot().stop(); // which has to wait out the lease of the first

    Map<At, byte[]> found = exported();
    assertEquals(original.keySet(), found.keySet());
    found.forEach(
        (at, bson) -> assertArrayEquals(marked(original.get(at), 0), marked(bson, 0)));
    for (String save : saves.subList(0, saves.size() - Builder.SAVES_A_SECOND)) {
      int[] each = Stream.of(save.split(" ")).mapToInt(Integer::parseInt).toArray();
      assertTrue(markOf(found.get(new At(each[0], each[1]))) >= each[2], save);
    }
  }
}
