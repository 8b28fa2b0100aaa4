import { accessSync, constants, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { ExitError, FAILED } from "../../operations/project/exit";
import type { Outcome } from "./outcome";

/** One cluster or account of a report. */
export interface ReportEntry extends Partial<Outcome> {
  /** The construct's path. */
  readonly target: string;
  readonly cluster?: { readonly id: string; readonly name?: string };
  readonly result: "done" | "skipped" | "planned" | "incomplete" | "failed" | "not reached";
  readonly note?: string;
  readonly startedAt?: string;
  readonly finishedAt?: string;
}

/** Runs a command that fills `entries`, and writes them to `file` however it ends. */
export async function reporting(
  command: string,
  file: string | undefined,
  work: (entries: ReportEntry[]) => Promise<void>,
): Promise<void> {
  if (file !== undefined) checkWritable(file);
  const entries: ReportEntry[] = [];
  const startedAt = new Date().toISOString();
  let exitStatus = 0;
  try {
    await work(entries);
  } catch (error) {
    exitStatus = error instanceof ExitError ? error.status : FAILED;
    throw error;
  } finally {
    const report = { command, startedAt, finishedAt: new Date().toISOString(), exitStatus, targets: entries };
    if (file !== undefined) await write(file, `${JSON.stringify(report, null, 2)}\n`);
  }
}

/** The old credentials exist only in this run, so the proof cannot be made again. */
function checkWritable(file: string): void {
  try {
    accessSync(dirname(resolve(file)), constants.W_OK);
    if (statSync(resolve(file), { throwIfNoEntry: false })?.isDirectory()) throw new Error("it is a folder");
  } catch (cause) {
    throw new Error(`--report ${JSON.stringify(file)} cannot be written: ${(cause as Error).message}`, { cause });
  }
}

async function write(file: string, text: string): Promise<void> {
  await writeFileAtomic(file, text).catch((error: Error) => {
    console.error(`${file} cannot be written (${error.message}), so here is the report:\n${text}`);
    process.exitCode ||= FAILED;
  });
}
