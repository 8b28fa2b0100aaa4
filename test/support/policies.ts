import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Emulator, Permissions } from "../../lib/emulator";

const manual = readFileSync(join(__dirname, "../../docs/authentication.md"), "utf8");

function expand(text: string): string[] {
  const [, before, choices, after] = /^(.*?)\{(.*?)\}(.*)$/.exec(text) ?? [];
  return choices ? choices.split(",").map((choice) => before + choice + after) : [text];
}

/** The manual's table under `heading`, as the items in code font of each row. */
function table(heading: string): Record<string, string[]> {
  const rows = manual
    .slice(manual.indexOf(`| ${heading} `))
    .split("\n\n")[0]
    .split("\n")
    .slice(2);
  const itemsIn = (cell: string) => [...cell.matchAll(/`(.*?)`/g)].flatMap(([, item]) => expand(item));
  return Object.fromEntries(rows.map((row) => row.split("|")).map(([, job, cell]) => [job.trim(), itemsIn(cell)]));
}

export const documentedJobs = Object.keys(table("Job"));

export function iamPolicyFor(job: string): Permissions {
  const inFull = (action: string) => (action.startsWith("ldp:") ? action : `publicCloudProject:apiovh:${action}`);
  return { iamActions: ["kube/get", ...table("Job")[job]].map(inFull) };
}

export function accessRulesFor(key: string): Permissions {
  const rules = table("Key for")[key].map((rule) => rule.split(" "));
  return { accessRules: rules.map(([method, path]) => ({ method: method as any, path })) };
}

/** The provider's arguments for the emulator's application key, the one credential that both kinds of policy bind. */
export function keyArguments({ credentials }: Emulator) {
  const { applicationKey, applicationSecret, consumerKey } = credentials;
  return { application_key: applicationKey, application_secret: applicationSecret, consumer_key: consumerKey };
}
