"""Runs the console, and asks it for things as its page does."""
import http.client
import json
import struct
import subprocess
import zlib
from urllib.parse import urlencode, urlsplit

from harness import PROGRAM, Case


def pixel(png, x, y):
    """Of a PNG with three or four bytes for each."""
    stream, at = b"", 8
    width, _, _, kind = struct.unpack_from(">IIBB", png, 16)
    while at < len(png):
        size, name = struct.unpack_from(">I4s", png, at)
        stream += png[at + 8 : at + 8 + size] if name == b"IDAT" else b""
        at += size + 12
    step, lines = {2: 3, 6: 4}[kind], zlib.decompress(stream)
    line = bytes(step * (x + 2))
    for start in range(0, (y + 1) * (width * step + 1), width * step + 1):
        above, line = line, bytearray(step) + lines[start + 1 : start + 1 + step * (x + 1)]
        for i in range(step, len(line)):
            a, b, c = line[i - step], above[i], above[i - step]
            nearest = min(a, b, c, key=lambda each: abs(a + b - c - each))
            line[i] = (line[i] + (0, a, b, (a + b) // 2, nearest)[lines[start]]) % 256
    return tuple(line[-step:])


class ConsoleCase(Case):
    cookie = ""
    trusted = None  # an SSLContext

    def start_console(self, *flags, command="console", listen="127.0.0.1:0"):
        target = [] if "--server" in flags else ["--data", self.data]
        with self.log.open("a") as log:
            words = [PROGRAM, *command.split(), "--json", "--listen", listen, *target, *flags]
            self.console = self.start(*words, stdout=subprocess.PIPE, stderr=log)
        self.url = json.loads(self.console.stdout.readline())["url"].split("#")[0]

    def stop(self, process):
        process.terminate()
        self.assertEqual(process.wait(), 0)

    def make_village(self):
        self.start_console(command="demo --console")
        self.stop(self.console)

    def serve(self, *flags, **where):
        """A service that has the console in it."""
        self.service = self.start_service("--console", "127.0.0.1:0", *flags, **where)
        self.url = self.service.serving["console"]

    def token(self, role, *flags, name=None):
        return self.worldkeep("token", "create", name or role, "--role", role, *flags)["token"]

    def certificate(self, name):
        paths = self.root / "cert.pem", self.root / "key.pem"
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        more = ["-subj", f"/CN={name}", "-addext", f"subjectAltName=IP:127.0.0.1,DNS:{name}"]
        more += ["-out", paths[0], "-keyout", paths[1]]
        subprocess.run([*command.split(), *more], check=True, capture_output=True)
        return "--tls-cert", paths[0], "--tls-key", paths[1]

    def fetch(self, path, method="GET", headers=None, body=None):
        """The response, with its `body`."""
        place = urlsplit(self.url)
        if place.scheme == "https":
            connection = http.client.HTTPSConnection("127.0.0.1", place.port, context=self.trusted)
        else:
            connection = http.client.HTTPConnection("127.0.0.1", place.port)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            response.body = response.read()
        finally:
            connection.close()
        return response

    def call(self, route, headers=None, **values):
        method, path = route.split() if " " in route else ("GET", route)
        headers = {"Worldkeep-Console": "1", "Cookie": self.cookie} | (headers or {})
        return self.fetch(f"/api/{path}?{urlencode(values)}", method, headers)

    def ask(self, route, status=200, **values):
        response = self.call(route, **values)
        self.assertEqual(response.status, status, response.body)
        return json.loads(response.body)

    def sign_in(self, token):
        """Returns the cookie with its attributes."""
        cookie = self.call("POST session", {"Worldkeep-Token": token}).headers["Set-Cookie"]
        self.cookie = cookie.split(";")[0]
        return cookie

    def tile(self, **values):
        """The whole picture of the present land, or of that at `at`."""
        values = dict(layer="terrain", level=0, x=0, y=0) | values
        self.ask("land", **{key: values[key] for key in ("world", "at") if key in values})
        while (response := self.call("tile", **values)).headers["Worldkeep-Missing"] != "0":
            self.assertEqual(response.status, 200, response.body)
        return response

    def roll_back(self, **values):
        """Returns the last response."""
        run = self.ask("POST rollback", **values)["id"]
        while b'"seen"' in (response := self.call("rollback", id=run)).body[:10]:
            pass
        return response
