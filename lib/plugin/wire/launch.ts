import { type Endpoint, shakeHands } from "./handshake";
import { followParent } from "./lifetime";

export interface Provider {
  start(endpoint: Endpoint): void;
}

/** Answers Terraform first, so that the provider loads while Terraform is connecting. */
export function launch(load: () => Provider): void {
  followParent();
  shakeHands(process.env).then(
    (endpoint) => load().start(endpoint),
    (error: Error) => {
      console.error(error.message);
      process.exit(1);
    },
  );
}
