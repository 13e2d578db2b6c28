"""A loopback server that answers as OpenML's XML API and its Parquet bucket do, faults included."""

import hashlib
import io
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pandas as pd

NAMESPACE = 'xmlns:oml="http://openml.org/openml"'
SUITE = 99


@dataclass
class Remote:
    name: str
    frame: pd.DataFrame
    form: str = "arff"  # or sparse, parquet
    version: int = 1
    tags: dict = field(default_factory=lambda: {"default_target_attribute": "y"})
    fault: str = ""  # private, flaky, down, stall, checksum, corrupt (the Parquet), garbled (both forms)
    declared: dict = field(default_factory=dict)  # ARFF types in place of those that the frame implies
    labelled: str = ""  # its OpenML tag

    def is_nominal(self, name):
        return name not in self.declared and self.frame[name].dtype.kind not in "fi"

    def levels(self, name):
        return sorted(map(str, self.frame[name].dropna().unique()))

    def classes(self):
        return len(self.levels("y")) if self.is_nominal("y") else 0

    def arff(self):
        kinds = {n: "{" + ",".join(self.levels(n)) + "}" if self.is_nominal(n) else "numeric" for n in self.frame}
        rows = self.frame.astype(object).where(self.frame.notna(), "?").to_numpy()
        if self.form == "sparse":
            zeros = [self.levels(name)[0] if self.is_nominal(name) else 0 for name in self.frame]
            lines = ["{" + ",".join(f"{i} {v}" for i, v in enumerate(row) if v != zeros[i]) + "}" for row in rows]
        else:
            lines = [",".join(map(str, row)) for row in rows]
        header = (f"@attribute {name} {kind}" for name, kind in (kinds | self.declared).items())
        return "\n".join(["@relation r", *header, "@data", *lines, *["1"] * (self.fault == "garbled")])

    def parquet(self):
        buffer = io.BytesIO()
        self.frame.astype({name: "category" for name in self.frame if self.is_nominal(name)}).to_parquet(buffer)
        return buffer.getvalue()[: -20 if self.fault in ("corrupt", "garbled") else None]


def element(name, children):
    inner = children if isinstance(children, str) else "".join(f"<oml:{k}>{v}</oml:{k}>" for k, v in children.items())
    return f"<oml:{name} {NAMESPACE}>{inner}</oml:{name}>"


def error(code, message):
    return 412, element("error", {"code": code, "message": message})


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def describe(self, number, remote):
        base = f"http://127.0.0.1:{self.server.server_port}"
        checksum = "0" * 32 if remote.fault == "checksum" else hashlib.md5(remote.arff().encode()).hexdigest()
        fields = {"id": number, "name": remote.name, "version": remote.version, "description": "d", "licence": "Public"}
        fields |= {"format": "Sparse_ARFF" if remote.form == "sparse" else "ARFF", "url": f"{base}/arff/{number}"}
        if remote.form == "parquet":
            fields["parquet_url"] = f"{base}/bucket/{number}.pq"
        return 200, element("data_set_description", fields | remote.tags | {"md5_checksum": checksum})

    def features(self, remote):
        def feature(index, name):
            levels = remote.levels(name) if remote.is_nominal(name) else []
            fields = {"index": index, "name": name, "data_type": "nominal" if levels else "numeric"}
            pairs = [*fields.items(), *(("nominal_value", level) for level in levels)]
            return element("feature", "".join(f"<oml:{key}>{value}</oml:{key}>" for key, value in pairs))

        return 200, element("data_features", "".join(feature(*each) for each in enumerate(remote.frame)))

    def listing(self):
        words = self.path.split("/list/")[1].split("/")
        filters = dict(zip(words[::2], words[1::2], strict=True))

        def within(name, count):
            low, _, high = filters.get(name, "0..1000000").partition("..")
            return int(low) <= count <= int(high or low)

        found = [
            (number, remote)
            for number, remote in self.server.datasets.items()
            if within("number_instances", len(remote.frame)) and within("number_classes", remote.classes())
            if unquote(filters.get("tag", remote.labelled)) == remote.labelled
        ]
        page = found[int(filters["offset"]) :][: int(filters["limit"])]
        entries = "".join(element("dataset", {"did": n, "name": r.name, "version": r.version}) for n, r in page)
        return (200, element("data", entries)) if page else error(372, "No results")

    def suite(self):
        ids = "".join(f"<oml:data_id>{number}</oml:data_id>" for number in list(self.server.datasets)[:2])
        fields = dict.fromkeys(("name", "description", "creation_date", "creator"), "1") | {"status": "active"}
        tasks = "<oml:task_id>1</oml:task_id>"
        return 200, element("study", fields | {"id": SUITE, "main_entity_type": "task", "data": ids, "tasks": tasks})

    def answer(self):
        if "/data/list/" in self.path:
            return self.listing()
        if "/study/" in self.path:
            return self.suite() if self.path.endswith(f"/{SUITE}") else error(601, "Study does not exist")
        if self.path.startswith("/bucket?"):
            return 200, "<LocationConstraint>us-east-1</LocationConstraint>"
        number = int(re.search(r"/(\d+)(\.pq)?$", self.path)[1])
        remote = self.server.datasets.get(number)
        if remote is None:
            return error(111, "Unknown dataset")
        if remote.fault == "private":
            return error(112, "No access granted")
        if remote.fault == "down" or (remote.fault == "flaky" and self.server.paths.count(self.path) == 1):
            return 503, "Service unavailable" if remote.fault == "flaky" else "<html><body>Down</body></html>"
        if remote.fault == "stall":
            self.server.closing.wait(60)
        if "/data/features/" in self.path:
            return self.features(remote)
        if self.path.startswith("/arff/"):
            return 200, remote.arff()
        return (200, remote.parquet()) if self.path.startswith("/bucket/") else self.describe(number, remote)

    def do_GET(self):
        self.server.paths.append(self.path)
        status, body = self.answer()
        body = body.encode() if isinstance(body, str) else body
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "text/xml; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", '"1"')
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

    do_HEAD = do_GET


@contextmanager
def serving(datasets):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.datasets, server.paths, server.closing = datasets, [], threading.Event()
        server.address = f"http://127.0.0.1:{server.server_port}/api/v1/xml"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
