"""A real `whogets serve`, started as a user starts it."""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit


@dataclass
class Server:
    process: subprocess.Popen
    address: str
    temporary: Path
    """The system's temporary folder, as far as this server knows."""

    @property
    def port(self):
        return urlsplit(self.address).port

    @property
    def path(self):
        return urlsplit(self.address).path


@contextmanager
def serving(temporary, options=("--no-browser", "--temporary"), **variables):
    command = [sys.executable, "-m", "whogets", "serve", *options]
    environment = (
        os.environ | {"TMPDIR": str(temporary), "XDG_DATA_HOME": str(temporary)} | variables
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield Server(process, process.stdout.readline().split()[-1], temporary)
        finally:
            process.terminate()
            process.communicate()
