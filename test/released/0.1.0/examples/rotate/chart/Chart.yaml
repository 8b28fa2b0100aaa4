apiVersion: v2
name: hello
description: The smallest chart that leaves something to look at.
version: 0.1.0
