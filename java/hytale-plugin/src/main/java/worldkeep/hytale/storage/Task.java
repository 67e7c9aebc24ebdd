package worldkeep.hytale.storage;

import java.io.IOException;

/** Work that may block, and fail. */
interface Task {
  void run() throws IOException;
}
