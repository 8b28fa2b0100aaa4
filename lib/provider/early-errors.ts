import { writeFileSync } from "node:fs";
import { type Diagnosed, type ProviderService, Severity } from "../plugin/wire/messages";

/** One cause, such as wrong credentials, can fail every resource. */
const MOST_SHOWN = 3;

/**
 * cdktf runs Terraform in a pseudo-terminal, and on Linux loses what it has not read when Terraform exits
 * (microsoft/node-pty#726). A failed plan prints all that it had planned, then its errors, and exits at once, so after
 * a few kilobytes of plan only "exit code 1" is left. Errors are therefore also written there as they happen.
 */
export function showingErrorsEarly(service: ProviderService): ProviderService {
  const isRunByCdktf = /\bcdkt[fn]\//.test(process.env.TF_APPEND_USER_AGENT ?? "");
  if (process.platform !== "linux" || !isRunByCdktf) return service;
  const shown = new Set<string>();
  const showing =
    <Request, Reply extends Diagnosed>(call: (request: Request) => Promise<Reply>) =>
    async (request: Request): Promise<Reply> => {
      const reply = await call(request);
      for (const { severity, summary, detail } of reply.diagnostics ?? []) {
        const text = `\nError: ${summary}\n${detail}\n\n`;
        const isNewError = severity === Severity.error && !shown.has(text);
        if (!isNewError || shown.size === MOST_SHOWN) continue;
        shown.add(text);
        writeToTerminal(text);
      }
      return reply;
    };
  return {
    ...service,
    readResource: showing(service.readResource),
    planResourceChange: showing(service.planResourceChange),
    readDataSource: showing(service.readDataSource),
    openEphemeralResource: showing(service.openEphemeralResource),
    planAction: showing(service.planAction),
  };
}

function writeToTerminal(text: string): void {
  try {
    // "r+" never creates the file.
    writeFileSync("/dev/tty", text, { flag: "r+" });
  } catch {
    // Without a terminal, Terraform writes to a pipe, which loses nothing.
  }
}
