"""Nodes on a cluster of their own, with TLS, enforced privileges and two routers that fail."""
import json
import os
import runpy
import signal
import subprocess
import unittest
import uuid
from pathlib import Path

import pymongo
from harness import DOCS, PROGRAM, Case, contents, wait_until

TOOL = runpy.run_path(str(DOCS.parent / "tools/mongodb_cluster.py"))


class Secured(Case):
    @classmethod
    def setUpClass(cls):
        programs = Path(os.environ[TOOL["PROGRAMS"]])
        cls.cluster = cls.enterClassContext(TOOL["SecuredCluster"](programs))
        cls.routers = cls.cluster.start(dict(only=1), routers=2)
        cls.mongodb = cls.enterClassContext(
            pymongo.MongoClient(cls.routers[0], **cls.cluster.login)
        )

    def setUp(self):
        """The user has what the manual asks for, and no more."""
        super().setUp()
        self.name = uuid.uuid4().hex
        sharding = dict(resource=dict(db=self.name, collection=""), actions=["enableSharding"])
        writing = dict(role="readWrite", db=self.name)
        self.mongodb.admin.command("createRole", self.name, privileges=[sharding], roles=[writing])
        self.mongodb.admin.command("createUser", self.name, pwd="secret", roles=[self.name])

    def engine(self, routers=None, **changes):
        options = dict(authSource="admin", tls="true", tlsCAFile=self.cluster.certificate) | changes
        query = "&".join(f"{key}={value}" for key, value in options.items() if value)
        hosts = ",".join(routers or self.routers)
        return f"mongodb://{self.name}:secret@{hosts}/{self.name}?{query}"

    def node(self, engine):
        command = [PROGRAM, "serve", "--json", "--engine", engine, "--listen", "127.0.0.1:0"]
        with self.log.open("a") as log:
            return self.start(*command, stdout=subprocess.PIPE, stderr=log)

    def expect(self, node, event):
        said = json.loads(node.stdout.readline())
        self.assertEqual(said.get("event"), event, said)
        return ("--server", said["address"])

    def fail_commands(self, times, *commands, **how):
        """On the first router. Returns a function that tells how many have failed."""

        def configure(mode):
            data = dict(how, failCommands=commands, appName="worldkeep")
            return self.mongodb.admin.command(
                "configureFailPoint", "failCommand", mode=mode, data=data
            )["count"]

        def failed():
            name = "failpoint.failCommand"
            return self.mongodb.admin.command({"getParameter": 1, name: 1})[name]["timesEntered"]

        self.addCleanup(configure, "off")
        configure(dict(times=times))
        before = failed()
        return lambda: failed() - before

    def test_a_save_goes_in_and_out_with_the_least_privileges(self):
        save = self.make_save()
        self.worldkeep("import", save, "--engine", self.engine())
        self.assertEqual(self.exported("--engine", self.engine()), contents(save))
        self.assertTrue(self.mongodb.config.collections.find_one(f"{self.name}.objects"))

    def test_a_mistake_in_the_address_is_final_and_named(self):
        other = self.root / "other.pem"
        self.shell(
            f"openssl req -x509 -newkey ed25519 -nodes -subj /CN=x -keyout k -out {other.name}"
        )
        self.mongodb.admin.command("createUser", "nobody", pwd="secret", roles=[])
        for engine, cause in (
            (self.engine(authSource=None), f'looked up in the database "{self.name}"; authSource'),
            (self.engine().replace("secret", "wrong"), "Authentication failed"),
            (self.engine().replace(f"//{self.name}", "//nobody"), "not authorized"),
            (self.engine(tlsCAFile=other.name), "certificate is not accepted"),
            (self.engine(tlsCAFile="absent.pem"), "cannot open absent.pem"),
        ):
            with self.subTest(cause):
                serve = ("serve", "--listen", "127.0.0.1:0", "--engine", engine)
                error = self.worldkeep(*serve, status=1)["error"]
                self.assertIn(cause, error["message"])
                self.assertEqual(error["code"], "FAILED_PRECONDITION")

    def test_connections_that_drop_during_a_login_end_no_node(self):
        engine = self.engine(self.routers[:1])
        self.fail_commands(3, "saslStart", "saslContinue", closeConnection=True)
        leader = self.node(engine)
        server = self.expect(leader, "serving")
        standby = self.node(engine)
        self.expect(standby, "standing_by")
        commands = ("find", "findAndModify", "saslStart", "saslContinue")
        failed = self.fail_commands(10, *commands, closeConnection=True)
        self.worldkeep("worlds", "create", "after", *server)
        wait_until(lambda: failed() == 10 or leader.poll() or standby.poll())
        self.assertEqual((leader.poll(), standby.poll()), (None, None))
        leader.terminate()
        self.assertEqual(leader.wait(), 0)
        self.assertIn("after", str(self.worldkeep("worlds", *self.expect(standby, "serving"))))

    def test_the_leader_keeps_its_term_when_either_router_hangs(self):
        server = self.expect(self.node(self.engine()), "serving")
        self.worldkeep("import", self.make_save(), *server)
        for number, router in enumerate(self.routers):
            process = self.cluster.processes[router]
            process.send_signal(signal.SIGSTOP)
            try:
                for x in range(8):
                    self.worldkeep("set-block", x, 200, number, "Rock_Ice", *server)
            finally:
                process.send_signal(signal.SIGCONT)
        self.assertEqual(self.worldkeep("verify", *server)["damaged"], [])
        self.assertNotIn("lead_lost", self.log.read_text())
        self.assertEqual(self.mongodb[self.name].lead.find_one("lease")["term"], 1)

    def test_a_node_that_starts_before_mongodb_waits_for_it(self):
        router = self.routers[1]
        stopped = self.cluster.processes[router]
        stopped.kill()
        stopped.wait()
        node = self.node(self.engine([router]))
        wait_until(lambda: "engine_failed" in self.log.read_text() or node.poll())
        self.cluster.run(router, stopped.args)
        self.worldkeep("worlds", "create", "late", *self.expect(node, "serving"))

    def test_a_node_that_loses_its_privileges_stands_by_until_it_has_them_again(self):
        node = self.node(self.engine(self.routers[:1]))
        server = self.expect(node, "serving")
        self.mongodb.admin.command("revokeRolesFromUser", self.name, roles=[self.name])
        error = self.worldkeep("worlds", "create", "denied", *server, status=1)["error"]
        self.assertEqual(error["code"], "FAILED_PRECONDITION", error)
        self.assertIn("not authorized", error["message"])
        wait_until(lambda: "engine_failed" in self.log.read_text() or node.poll())
        self.mongodb.admin.command("grantRolesToUser", self.name, roles=[self.name])
        self.assertNotIn("denied", str(self.worldkeep("worlds", *self.expect(node, "serving"))))


if __name__ == "__main__":
    unittest.main()
