import type { Ora } from "ora";
import { printable } from "../audit/text";
import type { ProgressEvent, ResetEvent } from "../operations/events";

const LOG_EVERY_MS = 60_000;

/** Prints each step, and a reset's progress: as a live line on a terminal, or as a plain line now and then in a log. */
export class ProgressPrinter {
  private spinner?: Ora;
  private logged = { state: "", atMs: 0 };

  constructor(private readonly isVerbose: boolean) {}

  print(event: ProgressEvent): void {
    if (event.type === "reset") return this.printReset(event);
    if (event.type === "terraform" && !this.isVerbose) return;
    this.stop();
    if (event.type === "step") console.error(`${printable(event.message)}...`);
    if (event.type === "terraform") console.error(event.line);
  }

  stop(): void {
    this.spinner?.stop();
  }

  private printReset({ title, status, nodes, nodesDone, elapsedMs }: ResetEvent): void {
    const state = `${status ?? "status unknown"}${nodes > 0 ? `, ${nodesDone} of ${nodes} nodes done` : ""}`;
    const line = printable(`${title}: ${state}, ${elapsed(elapsedMs)} so far`);
    if (process.stderr.isTTY && process.env.TERM !== "dumb") {
      // eslint-disable-next-line @typescript-eslint/no-require-imports -- most commands never need it
      const ora = require("ora") as typeof import("ora");
      // The spinner would otherwise take Ctrl-C for itself, through the input and through the cursor's restoration.
      (this.spinner ??= ora({ isEnabled: true, discardStdin: false, hideCursor: false })).start(line);
    } else if (title + state !== this.logged.state || elapsedMs - this.logged.atMs >= LOG_EVERY_MS) {
      this.logged = { state: title + state, atMs: elapsedMs };
      console.error(line);
    }
  }
}

function elapsed(ms: number): string {
  const seconds = Math.round(ms / 1_000);
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, "0")}s`;
}
