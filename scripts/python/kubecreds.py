#!/usr/bin/env python
"""Runs the kubecreds command, which is a Node program, in place of this process."""

import os
import shutil
import sys
from importlib.util import find_spec

node = shutil.which(os.environ.get("JSII_NODE") or "node")
if node is None:
    sys.exit("error: kubecreds needs Node 20.19 or later. Install it, and put `node` on PATH.")

# Importing the package would load every construct, which takes many seconds.
folder = os.path.dirname(find_spec("cdktf_kubecreds").origin)
os.execv(node, [node, os.path.join(folder, "_jsii", "package", "dist", "cli", "main.js"), *sys.argv[1:]])
