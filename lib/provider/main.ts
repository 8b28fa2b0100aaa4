import { onProgress } from "../ovh/wait";
import type { Endpoint } from "../plugin/wire/handshake";
import { serve } from "../plugin/wire/server";
import { showingErrorsEarly } from "./early-errors";
import { createService } from "./provider";

/** The provider's entry point, which the plugin's launcher calls once it has announced the endpoint to Terraform. */
export function start(endpoint: Endpoint): void {
  // Terraform puts a plugin's standard error in its log, at the level that the line starts with.
  onProgress((line) => console.error(`[INFO] ${line.replace(/\s+/g, " ")}`));
  serve(endpoint, showingErrorsEarly(createService()));
}
