#!/usr/bin/env node
// The executable that Terraform starts. The provider is bundled apart, so that it loads while Terraform is connecting.
import { createRequire } from "node:module";
import { type Endpoint, shakeHands } from "./handshake";
import { followParent } from "./lifetime";

interface Provider {
  start(endpoint: Endpoint): void;
}

followParent();
shakeHands(process.env).then(
  (endpoint) => (createRequire(__filename)("./provider.cjs") as Provider).start(endpoint),
  (error: Error) => {
    console.error(error.message);
    process.exit(1);
  },
);
