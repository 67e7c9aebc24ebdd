package worldkeep.hytale.storage;

/** What the stores of one run share. */
record Parts(Game game, Workers workers, Service service, SaveQueue queue, Spooler spooler) {}
