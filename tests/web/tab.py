"""A browser's tab, without the browser."""

import io
import re
import time

from whogets.web.app import create_app
from whogets.workspace.workspace import Workspace


class Tab:
    """On a server of its own, which shares only the workspace with any other."""

    def __init__(self, folder):
        self.folder, self.client = folder, create_app(Workspace(folder)).test_client()

    def open(self, address):
        while "<progress" in (page := self.client.get(address, follow_redirects=True).text):
            time.sleep(0.02)
        self.hidden = dict(re.findall(r'name="(once|version)" value="(\w+)"', page))
        return page

    def send(self, address, **fields):
        """From the page that was last opened. Bytes are a file."""
        for key, value in fields.items():
            if isinstance(value, bytes):
                fields[key] = io.BytesIO(value), f"{key}.csv"
        return self.client.post(address, data=self.hidden | fields)

    def run(self, job, **fields):
        """As the first work."""
        self.client.post(f"/new/{job}")
        for posted in (fields, {"run": ""}):
            self.open("/1/")
            self.send("/1/", **posted)
        self.open("/1/")
        return self

    def allocation(self):
        return self.client.get("/1/1/allocation.csv").data
