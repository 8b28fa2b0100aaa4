const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** npm and npx pass on a Ctrl-C that the terminal has already delivered, and a second one makes Terraform quit at once. */
const ECHO_MS = 1_000;

/** Holds off the signals that would end this process, so that it can stop its work and clean up. */
export class Interruption {
  /** Runs `work` with the signals held off. */
  static async during<T>(work: (interruption: Interruption) => Promise<T>): Promise<T> {
    const interruption = new Interruption();
    const receive = (signal: string): void => interruption.receive(signal);
    for (const signal of SIGNALS) process.on(signal, receive);
    try {
      return await work(interruption);
    } finally {
      for (const signal of SIGNALS) process.off(signal, receive);
    }
  }

  private readonly controller = new AbortController();
  private readonly forceController = new AbortController();
  private lastAt = -Infinity;

  /** Aborts at the first Ctrl-C. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  /** Aborts at the second. */
  get forceSignal(): AbortSignal {
    return this.forceController.signal;
  }

  private receive(signal: string): void {
    // A CI runner follows its SIGINT with a SIGTERM. Only a person's second Ctrl-C may cost Terraform its state.
    if (this.signal.aborted && signal !== "SIGINT") return;
    if (performance.now() - this.lastAt < ECHO_MS) return;
    this.lastAt = performance.now();
    (this.signal.aborted ? this.forceController : this.controller).abort(new Error("Interrupted."));
  }
}
