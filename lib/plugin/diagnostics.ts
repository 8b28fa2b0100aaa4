import { AttributePath, Diagnostic, Severity } from "./wire/messages";

export type Path = readonly (string | number)[];

/** An error that the user can put right, with the attribute at fault if there is one. */
export class Refusal extends Error {
  constructor(
    public readonly summary: string,
    public readonly detail: string,
    public readonly path?: Path,
  ) {
    super(`${summary}. ${detail}`);
  }
}

export function toAttributePath(path: Path): AttributePath {
  return { steps: path.map((step) => (typeof step === "number" ? { elementKeyInt: step } : { attributeName: step })) };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export class Diagnostics {
  public readonly list: Diagnostic[] = [];

  public warn(summary: string, detail: string, path?: Path): void {
    this.list.push({ severity: Severity.warning, summary, detail, attribute: path && toAttributePath(path) });
  }

  public error(summary: string, detail: string, path?: Path): void {
    this.list.push({ severity: Severity.error, summary, detail, attribute: path && toAttributePath(path) });
  }
}

/** Runs one call. An exception becomes a diagnostic titled `failure`, so that it never takes the plugin down. */
export async function diagnosed<T extends object>(
  failure: string,
  call: (diagnostics: Diagnostics) => Promise<T> | T,
): Promise<Partial<T> & { diagnostics: Diagnostic[] }> {
  const diagnostics = new Diagnostics();
  let reply: Partial<T> = {};
  try {
    reply = await call(diagnostics);
  } catch (error) {
    if (error instanceof Refusal) diagnostics.error(error.summary, error.detail, error.path);
    else diagnostics.error(failure, messageOf(error));
  }
  return { ...reply, diagnostics: diagnostics.list };
}
