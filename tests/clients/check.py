"""Generates a Python and a TypeScript client from a running service, and uses both. It also has a webhook verified by
the Standard Webhooks project's own library. All traffic stays on loopback."""

import importlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import urllib.request
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from standardwebhooks import Webhook

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BINARY = os.environ.get("ESSAYLENS_BINARY", str(ROOT / "target/debug/essaylens"))
TEXT = "The risk is shared by teams."


@contextmanager
def service() -> Iterator[str]:
    """Its origin."""
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    environment |= {"ESSAYLENS_SERVER__WEBHOOK_HOSTS": '["127.0.0.1"]', "ESSAYLENS_SERVER__SAMPLES": "false"}
    with tempfile.TemporaryDirectory() as folder:
        command = [BINARY, "serve", "--data-dir", folder, "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
            try:
                assert process.stderr
                listening = next(line for line in process.stderr if '"address"' in line)
                threading.Thread(target=process.stderr.read, daemon=True).start()
                yield f"http://{json.loads(listening)['address']}"
            finally:
                process.terminate()
                process.wait()


def check_schema_names() -> None:
    """Of two types with one name, utoipa silently keeps one, and the description is then wrong about the other."""
    declaration = re.compile(r"#\[derive\([^)]*ToSchema[^)]*\)\](.*?)\b(?:struct|enum) ([A-Z]\w*)", re.DOTALL)
    names: Counter[str] = Counter()
    for path in (ROOT / "crates").rglob("*.rs"):
        for attributes, name in declaration.findall(path.read_text(encoding="utf-8")):
            renamed = re.search(r"\bas = (\w+)", attributes)
            names[renamed[1] if renamed else name] += 1
    repeated = [name for name, count in names.items() if count > 1]
    assert names and not repeated, f"give one type of each of these names a #[schema(as = ...)]: {repeated}"


def generated(name: str) -> Any:
    return importlib.import_module(f"essaylens_client.{name}")


def use_python(origin: str, description: Path) -> Any:
    """Returns the client."""
    tools = Path(sys.executable).parent
    generate: list[str | Path] = [tools / "openapi-python-client", "generate", "--path", description]
    generate += ["--config", HERE / "python.yaml", "--meta", "none", "--fail-on-warning"]
    generate += ["--output-path", description.parent / "essaylens_client"]
    subprocess.run(generate, check=True, env=os.environ | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"})
    sys.path.insert(0, str(description.parent))
    models, client = generated("models"), generated("client").Client(origin, raise_on_unexpected_status=True)

    prompt = models.PromptSpec(sources=[models.Passage(name="reading", text="Teams share the risk.")])
    generated("api.prompts.put_prompt").sync("teams", client=client, body=prompt)
    essay = models.Essay(id="from-python", prompt="teams", text=TEXT)
    result = generated("api.scoring.score_essay").sync(client=client, body=essay, evidence=True)
    assert (result.id, result.words) == ("from-python", 6), result
    assert result.similarity.combined.cva > 0, result
    # A card is one of the types that hold tuples.
    assert generated("api.models.get_model").sync("default", client=client).card.languages
    return client


def use_typescript(origin: str, description: Path) -> None:
    tools, folder = ROOT / "node_modules/.bin", description.parent
    (folder / "node_modules").symlink_to(ROOT / "node_modules")
    (folder / "package.json").write_text('{"type": "module"}')
    shutil.copy(HERE / "post.ts", folder)
    subprocess.run([tools / "openapi-typescript", description, "--output", folder / "schema.ts"], check=True)
    compile_strictly = ["--strict", "--target", "es2022", "--module", "nodenext", "--skipLibCheck", "post.ts"]
    subprocess.run([tools / "tsc", *compile_strictly], check=True, cwd=folder)
    assert subprocess.check_output(["node", folder / "post.js", origin], text=True).strip() == "6"


def verify_webhook(client: Any) -> None:
    received = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            received.append((self.rfile.read(int(self.headers["content-length"])), dict(self.headers)))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        receiver.timeout = 60
        models = generated("models")
        url = f"http://127.0.0.1:{receiver.server_port}/"
        request = models.WebhookRequest(url=url, events=[models.EventType("batch.finished")])
        webhook = generated("api.webhooks.add_webhook").sync(client=client, body=request)
        file = generated("types").File(payload=io.BytesIO(json.dumps({"text": TEXT}).encode()))
        batch = generated("api.batches.create_batch").sync(client=client, body=file)
        assert batch.total == 1, batch
        receiver.handle_request()
    event = Webhook(webhook.secret).verify(*received[0])
    assert (event["type"], event["data"]["id"]) == ("batch.finished", batch.id), event


def main() -> None:
    check_schema_names()
    os.environ["no_proxy"] = "127.0.0.1"
    with service() as origin, tempfile.TemporaryDirectory() as folder:
        description = Path(folder) / "openapi.json"
        urllib.request.urlretrieve(f"{origin}/openapi.json", description)
        client = use_python(origin, description)
        use_typescript(origin, description)
        verify_webhook(client)
    print("Both clients posted an essay, and the webhook's signature holds.")


if __name__ == "__main__":
    main()
