import type { OvhClient } from "./client";
import { OutcomeUnknownError } from "./errors";

/** Encodes one path segment. An empty or dot segment would address the parent: a pool's DELETE could hit its cluster. */
export function segment(value: string, what: string): string {
  if (!value || value === "." || value === "..") throw new Error(`${JSON.stringify(value)} is not a valid ${what}.`);
  return encodeURIComponent(value);
}

export function projectPath(serviceName: string): string {
  return `/cloud/project/${segment(serviceName, "project id")}`;
}

/** POSTs a creation. A success that has no id is treated as a lost reply. */
export async function create<T>(client: OvhClient, path: string, body: unknown, idField: keyof T): Promise<T> {
  const created = await client.request<T | null>("POST", path, body);
  if (created?.[idField]) return created;
  throw new OutcomeUnknownError(`POST ${path}`, new Error(`the reply has no ${String(idField)}`));
}

/** GETs a list. An empty reply is an error, since an empty list would remove resources from state. */
export async function list<T>(client: OvhClient, path: string): Promise<T[]> {
  const items = await client.request<unknown>("GET", path);
  if (!Array.isArray(items)) throw new Error(`OVH answered GET ${path} with something other than a list.`);
  return items;
}

/** GETs one object. */
export async function read<T>(client: OvhClient, path: string): Promise<T> {
  const item = await client.request<T | null>("GET", path);
  if (!item || typeof item !== "object")
    throw new Error(`OVH answered GET ${path} with something other than an object.`);
  return item;
}
