"""Release 1.0.0 kept the layouts of game versions 0.6 and 0.7 unread. They are read where they lie.

layouts-1.0.0.tar.gz has two saves of the demo's nine middle columns, `before` in the layout of 0.7
and `after` in mixed ones and without the chest of column 0,0. Its data directory and backups are
what 1.0.0 made of: import before; snapshot create first; backup create; fork copy; import after.
"""
import unittest
from pathlib import Path

from harness import contents, damage_table, differences
from layouts import CHEST, LayoutCase, content, layout_of, parse, parsed_columns
from samples import unpack
from stubs import Client, Views, api, column_at


class StoredByTheFirstRelease(LayoutCase):
    def setUp(self):
        super().setUp()
        unpack(Path(__file__).with_name("layouts-1.0.0.tar.gz"), self.root)
        self.data = self.root / "data"
        self.assertEqual((self.data / "FORMAT").read_text(), "worldkeep format 1\n")

    def totals(self, *flags):
        flags = flags if "--world" in flags else (*flags, "--world", "default")
        stats = self.worldkeep("stats", "--blocks", *flags)
        ticking = self.worldkeep("ticking", "--cells", *flags)["cells"]
        return [stats[key] for key in ("entities", "block_entities", "block_totals")] + [ticking]

    def imported_today(self, save):
        self.worldkeep("import", save, "--data", f"{save} data")
        return self.totals("--data", f"{save} data")

    def assert_exports(self, save, *flags):
        exported = self.exported("--world", "default", *flags)
        self.assertEqual(differences(exported, contents(self.root / save)), set())

    def test_the_present_history_a_fork_and_a_backup_are_read(self):
        before, after = self.imported_today("before"), self.imported_today("after")
        self.assertEqual((before[1], after[1]), (2, 1))
        self.assertEqual(self.totals(), after)
        self.assertEqual((self.data / "FORMAT").read_text(), "worldkeep format 2\n")
        self.assertEqual(self.totals("--as-of", "first"), before)
        self.assertEqual(self.totals("--world", "copy"), before)
        self.assertEqual(self.worldkeep("diff", "first")["counts"]["block entities"], 1)
        self.assert_exports("after")
        self.assert_exports("before", "--as-of", "first")
        self.assertEqual(self.worldkeep("import", "after")["columns"]["written"], 0)
        self.worldkeep("backup", "restore", "backups", "--yes", "--data", "restored")
        self.assertEqual(self.totals("--data", "restored"), before)
        self.assert_exports("before", "--data", "restored")

    def test_it_can_be_edited_rolled_back_compacted_and_backed_up(self):
        self.worldkeep("set-block", 1, 200, 1, "Rock_Ice")
        saved = parsed_columns(self.root / "after/worlds/default")[0, 0]
        column = self.exported_columns("--world", "default")[0, 0]
        self.assertEqual((layout_of(column), content(column)["heights"][33]), ("0.7", 200))
        self.assertEqual(content(column)["entities"], content(saved)["entities"])
        self.worldkeep("rollback", "--to", "first", "--world", "default", "--yes")
        self.assertIsNotNone(self.worldkeep("block", *CHEST)["block_entity"])
        self.worldkeep("compact", "--dense")
        self.worldkeep("backup", "create", "backups")
        self.assertEqual(self.worldkeep("backup", "verify", "backups")["faults"], [])
        self.worldkeep("backup", "restore", "backups", "--yes", "--data", "restored")
        self.assert_exports("before", "--data", "restored")

    def test_a_reader_keeps_up_as_a_column_is_stored_anew_and_putting_it_back_is_no_change(self):
        home = column_at(0, 0)
        with self.serving() as address, Client(address) as client:
            view = dict(centre=dict(x=0, z=0))
            stream = Views(client, world="default", encoding=api.ENCODING_HYTALE, views=[view])
            self.addCleanup(stream.close)
            stream.until()
            found, revision = client.load(home, api.ENCODING_PACKED), client.list_worlds().revision
            self.assertEqual(
                client.put(home, found.revision, packed=found.content.packed), revision
            )
            changed = client.put(home, found.revision, column=dict(entities={}))
            [update], _ = stream.until(changed.number)
            self.assertFalse(update.partial)
            self.assertEqual(content(parse(update.object.content.bson))["entities"], [])

    def test_a_repair_from_the_backup_neither_loses_nor_doubles_an_entity(self):
        self.worldkeep("worlds", "delete", "copy", "--yes")
        expected = self.totals()[0]
        self.worldkeep("backup", "create", "backups")
        self.worldkeep("compact")
        damage_table(self.data)
        self.assertTrue(self.worldkeep("repair", "--backup", "backups", "--yes")["damaged_files"])
        self.assertEqual(self.totals()[0], expected)
        self.assert_exports("after")


if __name__ == "__main__":
    unittest.main()
