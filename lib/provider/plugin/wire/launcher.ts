#!/usr/bin/env node
// The executable that Terraform starts. It is bundled apart from the provider, so that the provider loads while
// Terraform is already connecting.
import { createRequire } from "node:module";
import { join } from "node:path";
import { type Endpoint, shakeHands } from "./handshake";
import { followParent } from "./lifetime";

/** What the provider's entry point exports. */
export interface ProviderModule {
  start(endpoint: Endpoint): void;
}

followParent();
shakeHands(process.env).then(
  (endpoint) => (createRequire(__filename)(join(__dirname, "provider.cjs")) as ProviderModule).start(endpoint),
  (error: Error) => {
    console.error(error.message);
    process.exit(1);
  },
);
