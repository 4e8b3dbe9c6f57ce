"""Has Aider make its repository map for an issue, as its chat does, and prints the seconds that the map took.

Usage: python aider_map.py REPOSITORY ISSUE CACHE
"""

import re
import subprocess
import sys
import time
from pathlib import Path


def refuse_network(event, _arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        raise OSError("This benchmark uses no network.")


sys.addaudithook(refuse_network)

from aider.io import InputOutput  # noqa: E402
from aider.repomap import RepoMap  # noqa: E402


class Model:
    """A real tokenizer would be downloaded. This one costs Aider less time."""

    def token_count(self, text):
        return len(text) // 4


repository, issue, cache = sys.argv[1:]
RepoMap.TAGS_CACHE_DIR = cache
start = time.perf_counter()
names = subprocess.check_output(["git", "ls-files", "-z"], cwd=repository, text=True).split("\0")[:-1]
mapper = RepoMap(root=repository, main_model=Model(), io=InputOutput(pretty=False, fancy_input=False, yes=True))
words = set(re.split(r"\W+", Path(issue).read_text()))
result = mapper.get_repo_map([], [str(Path(repository, name)) for name in names], mentioned_idents=words)
if not result:
    sys.exit("Aider made no map.")
print(time.perf_counter() - start)
