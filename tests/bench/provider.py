"""Starts and steers servers/provider.mjs."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from content import Json, dumps, script
from workloads import Workload

SERVER = Path(__file__).resolve().parent / "servers/provider.mjs"
MAKE_CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=bench"
    " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
)


@dataclass(frozen=True)
class Provider:
    port: int
    base_url: str
    environment: dict[str, str]  # what a client needs to trust it

    def request(self, path: str, body: bytes = b"") -> bytes:
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("POST", path, body)
            return connection.getresponse().read()

    def stats(self) -> Json:
        return json.loads(self.request("/stats"))

    def reset(self, together: int) -> None:
        self.request(f"/reset?{together}")

    def release(self) -> None:
        self.request("/release")


@contextmanager
def serve(w: Workload) -> Iterator[Provider]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "script.json").write_text(dumps(script(w)), "utf-8")
        command, environment = ["node", str(SERVER), "script.json"], {}
        if w.tls:
            subprocess.run(MAKE_CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
            command += ["key.pem", "certificate.pem"]
            environment["SSL_CERT_FILE"] = f"{folder}/certificate.pem"
        with subprocess.Popen(
            command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as server:
            assert server.stdout
            ports = [int(port) for port in server.stdout.readline().split()]
            scheme = "https" if w.tls else "http"
            yield Provider(ports[0], f"{scheme}://127.0.0.1:{ports[-1]}/v1", environment)
