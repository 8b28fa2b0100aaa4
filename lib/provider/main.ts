import type { Endpoint } from "../plugin/wire/handshake";
import { serve } from "../plugin/wire/server";
import { createService } from "./service";

/** The provider's entry point, which the plugin's launcher calls once it has announced the endpoint to Terraform. */
export function start(endpoint: Endpoint): void {
  serve(endpoint, createService());
}
