import { accessSync, constants, statSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { dirname, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { TargetResult } from "../../operations/pipeline/result";
import { FAILED } from "../exit";

/** Where GitHub, GitLab, Jenkins, CircleCI and Buildkite name whoever started a job. */
const ACTOR_VARIABLES = [
  "GITHUB_TRIGGERING_ACTOR",
  "GITHUB_ACTOR",
  "GITLAB_USER_LOGIN",
  "BUILD_USER_ID",
  "CIRCLE_USERNAME",
  "BUILDKITE_BUILD_CREATOR",
];

/** Who ran a command, as the machine says. Nothing verifies it. */
export interface RunBy {
  readonly user: string;
  readonly host: string;
  readonly ciActor?: string;
}

export interface Report {
  readonly command: string;
  readonly startedAt: string;
  readonly exitStatus: number;
  readonly targets: TargetResult[];
}

export function runBy(): RunBy {
  const ciActor = ACTOR_VARIABLES.map((name) => process.env[name]).find(Boolean);
  return { user: process.env.SUDO_USER || userName(), host: hostname(), ciActor };
}

/** A container's user may have no name. */
function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`;
  }
}

/** The old credentials exist only in this run, so the proof cannot be made again. */
export function checkWritable(file: string): void {
  try {
    accessSync(dirname(resolve(file)), constants.W_OK);
    if (statSync(resolve(file), { throwIfNoEntry: false })?.isDirectory()) throw new Error("it is a folder");
  } catch (cause) {
    throw new Error(`--report ${JSON.stringify(file)} cannot be written: ${(cause as Error).message}`, { cause });
  }
}

export async function writeReport(file: string, { command, startedAt, exitStatus, targets }: Report): Promise<void> {
  const report = { command, runBy: runBy(), startedAt, finishedAt: new Date().toISOString(), exitStatus, targets };
  // An error may hold all that Terraform printed.
  const text = `${JSON.stringify(report, (_, value) => (value instanceof Error ? undefined : value), 2)}\n`;
  await writeFileAtomic(file, text).catch((error: Error) => {
    console.error(`${file} cannot be written (${error.message}), so here is the report:\n${text}`);
    process.exitCode ||= FAILED;
  });
}
