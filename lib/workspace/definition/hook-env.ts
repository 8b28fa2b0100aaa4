import { readUserFile } from "../../core/user-file";
import { Variables, parseAssignments } from "./shell-assignments";

export const CLIENT_SECRET = "CLIENT_SECRET";

export interface HookEnv {
  readonly path: string;
  /** Every variable but the client secret and those made from it. */
  readonly variables: Variables;
  readonly secrets: Variables;
}

/** Reads what sourcing the file would set. As in the hooks, it can use the user's name and the environment. */
export function readHookEnv(path: string, username: string): HookEnv {
  const outside = (name: string): string | undefined => (name === "ONDEMAND_USERNAME" ? username : process.env[name]);
  const variables = new Map<string, string>();
  const secrets = new Map<string, string>();
  for (const { name, value, uses } of parseAssignments(readUserFile(path), path, outside)) {
    const secret = name === CLIENT_SECRET || uses.some((used) => used === CLIENT_SECRET || secrets.has(used));
    for (const earlier of [secrets, variables]) earlier.delete(name);
    (secret ? secrets : variables).set(name, value);
  }
  return { path, variables, secrets };
}

/** The value of a variable that must be set, and not empty. */
export function requiredVariable({ path, variables, secrets }: HookEnv, name: string): string {
  const value = (name === CLIENT_SECRET ? secrets : variables).get(name);
  if (!value) throw new Error(`${path} does not set ${name}. Add it.`);
  return value;
}
