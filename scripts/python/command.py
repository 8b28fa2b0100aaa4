"""The kubecreds command. It is a package of its own, because importing the constructs takes many seconds."""

import os
import shutil
import sys


def main():
    node = shutil.which(os.environ.get("JSII_NODE") or "node")
    if node is None:
        sys.exit("error: kubecreds needs Node 20.19 or later. Install it, and put `node` on PATH.")
    program = os.path.join(os.path.dirname(__file__), "package", "dist", "cli", "main.js")
    os.execv(node, [node, program, *sys.argv[1:]])
