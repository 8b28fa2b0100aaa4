import { causesOf, ProgramError } from "../operations/errors";

export const FAILED = 1;
export const DEPLOY_MUST_FOLLOW = 2;
export const CHECK_FOUND_SOMETHING = 3;

/** Prints what Terraform or synth said, if one of them is behind this error. */
export function printProgramOutput(error: unknown): void {
  for (const cause of causesOf(error)) {
    if (cause instanceof ProgramError && cause.output.trim()) console.error(`\n${diagnosticsOf(cause.output)}\n`);
  }
}

/** Terraform's warnings and errors come after its progress, which `--verbose` shows. */
function diagnosticsOf(output: string): string {
  return (/^(Interrupt received|Error: |Warning: ).*/ms.exec(output)?.[0] ?? output).trim();
}

/** Ends the command with status 1, unless it has set another. */
export function fail(error: Error, isVerbose: boolean): void {
  printProgramOutput(error);
  if (isVerbose)
    console.error(
      causesOf(error)
        .map(({ stack }) => stack)
        .join("\nCaused by: "),
    );
  console.error(`error: ${error.message}`);
  process.exitCode ||= FAILED;
}
