#!/usr/bin/env node
// The executable that Terraform starts. The handshake and the provider are bundled apart, so that the provider loads
// while Terraform is already connecting.
import { join } from "node:path";
import { loadCached } from "./code-cache";
import type * as Handshake from "./handshake";
import { followParent } from "./lifetime";

interface Provider {
  start(endpoint: Handshake.Endpoint): void;
}

followParent();
loadCached<typeof Handshake>(join(__dirname, "handshake.cjs"))
  .shakeHands(process.env)
  .then(
    (endpoint) => loadCached<Provider>(join(__dirname, "provider.cjs")).start(endpoint),
    (error: Error) => {
      console.error(error.message);
      process.exit(1);
    },
  );
