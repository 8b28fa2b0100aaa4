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

const COLOUR = "default|black|white|(?:light|dark)_gray|(?:light_)?(?:red|green|yellow|blue|magenta|cyan)";
const STYLE = "bold|dim|underline|blink_slow|blink_fast|invert|hidden|reset|reset_bold";
const COLOUR_CODE = new RegExp(String.raw`\[(${COLOUR}|_(?:${COLOUR})_|${STYLE})\]`, "g");

/** Terraform 1.15 takes the end of a name such as "shop [blue]" for a colour code, and drops it. It keeps `[ blue ]`. */
const withoutColourCodes = (text: string): string => text.replace(COLOUR_CODE, "[ $1 ]");

function diagnostic(severity: Diagnostic["severity"], summary: string, detail: string, path?: Path): Diagnostic {
  return {
    severity,
    summary: withoutColourCodes(summary),
    detail: withoutColourCodes(detail),
    attribute: path && toAttributePath(path),
  };
}

export class Diagnostics {
  public readonly list: Diagnostic[] = [];

  public warn(summary: string, detail: string, path?: Path): void {
    this.list.push(diagnostic(Severity.warning, summary, detail, path));
  }

  public error(summary: string, detail: string, path?: Path): void {
    this.list.push(diagnostic(Severity.error, summary, detail, path));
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
