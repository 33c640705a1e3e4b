"""The manual's links lead somewhere, its pipelines pass the check, and its first examples run."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
TENON = os.path.abspath(sys.argv.pop(1))
TOP_LEVEL = re.compile(r"^(inputs|providers|tools|mcpServers|nodes|outputs):", re.MULTILINE)
PROVIDER = "{type: anthropic, model: claude-haiku-4-5}"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def completed(snippet):
    """A whole pipeline, from a snippet that shows some of its sections."""
    sections = TOP_LEVEL.findall(snippet)
    if "providers" not in sections:
        snippet += f"providers:\n  main: {PROVIDER}\n"
    if "nodes" not in sections:
        snippet += "nodes: {}\n"
    return snippet


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        body = (
            b'{"type":"message","stop_reason":"tool_use","content":[{"type":"tool_use","id":"a",'
            b'"name":"respond","input":{"priority":"high","refund":19.90}}]}'
        )
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Manual(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def tenon(self, command, pipeline):
        (self.folder / "triage.yaml").write_text(pipeline)
        words = [TENON, *shlex.split(command.replace("\\\n", ""))[1:]]
        return subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)

    def served(self, pipeline):
        server = HTTPServer(("127.0.0.1", 0), Model)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.assertIn(PROVIDER, pipeline)
        local = f", baseUrl: 'http://127.0.0.1:{server.server_port}/v1'}}"
        return pipeline.replace(PROVIDER, PROVIDER[:-1] + local)

    def test_links(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", prose(page)):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_pipelines(self):
        snippets = [(p, b) for p in PAGES for b in blocks(p, "yaml") if TOP_LEVEL.search(b)]
        self.assertGreater(len(snippets), 10)
        for page, snippet in snippets:
            with self.subTest(page=page.name, snippet=snippet[:60]):
                done = self.tenon("tenon check triage.yaml", completed(snippet))
                self.assertEqual(done.returncode, 0, done.stderr)

    def test_readme(self):
        readme = ROOT / "README.md"
        command, shown = blocks(readme, "console")[0].split("\n", 1)
        done = self.tenon(command[2:], self.served(blocks(readme, "yaml")[0]))
        self.assertEqual(json.loads(done.stdout), json.loads(shown), done.stderr)

    def test_getting_started(self):
        page = ROOT / "docs/getting-started.md"
        first, tools = blocks(page, "yaml")
        run, batch = blocks(page, "sh")
        outputs = {"priority": "high", "refund": 19.9}
        self.assertEqual(json.loads(self.tenon(run, self.served(first)).stdout), outputs)

        command, shown = blocks(page, "console")[0].split("\n", 1)
        misspelt = first.replace("output.priority", "output.priorty")
        self.assertIn(shown, self.tenon(command[2:], misspelt).stderr)

        (self.folder / "tickets.csv").write_text("id,ticket\n1,Charged twice\n")
        self.tenon(batch, self.served(first.replace("ai/chat", "ai/agent") + tools))
        row = json.loads((self.folder / "results.jsonl").read_text())
        self.assertEqual(row["outputs"], outputs)


unittest.main()
