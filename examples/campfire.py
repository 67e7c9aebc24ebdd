"""A game server in Python: campfire.py HOST:PORT.

It creates a world, claims and generates a column, and lights a fire for each line of its input,
which it then sees start ticking. The service may restart at any time.
"""
import sys

from worldkeep.client import Cells, connect


def main(address: str) -> None:
    with connect(address) as client, client.lease("campfire") as lease:
        client.ensure_world("camp")
        home = lease.claim("camp", 0, 0)
        if home.absent:
            lease.commit(home.put_blocks({0: Cells.filled("Rock_Stone")}))
        ticking = client.watch_ticking("camp", (0, 0), (0, 0))
        for y, _ in enumerate(sys.stdin, 32):
            lease.commit(home.set_block(0, y, 0, "Fire", ticking=True))
            fires = next(blocks for blocks in ticking if (0, y, 0) in blocks)
            print(len(fires), "ticking", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
