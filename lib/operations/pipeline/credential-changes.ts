// Tells a change that only delivers a new credential from an edit. It compares known values exactly, and infers nothing.
import { claimsOf } from "../proof/credentials";
import type { Plan, ValueChange, Values } from "../project/plan";

const TOKEN = String.raw`eyJ[\w-]+\.[\w-]+\.[\w-]+`;
const PEM = "-----BEGIN [A-Z ]+-----[^-]+-----END [A-Z ]+-----";
const FINGERPRINT = String.raw`\b[0-9a-f]{64}\b`;
const BASE64 = "[A-Za-z0-9+/]{100,}={0,2}";
const PIECE = new RegExp(`(${TOKEN}|${PEM}|${FINGERPRINT})|${BASE64}`, "g");

/** A value as JSON text with its credentials taken out, also those within base64. */
function separate(value: unknown): { rest: string; credentials: string[] } {
  const credentials: string[] = [];
  const strip = (text: string): string =>
    text.replace(PIECE, (piece, credential?: string) => {
      if (!credential) return strip(Buffer.from(piece, "base64").toString("latin1"));
      credentials.push(credential.replace(/\\+[nr]|\s/g, ""));
      return "<credential>";
    });
  return { rest: strip(JSON.stringify(value) ?? ""), credentials };
}

/** The tokens, certificates, keys and fingerprints within a value. */
export function credentialsIn(value: unknown): string[] {
  return separate(value).credentials;
}

/** What our provider has read from OVH for this plan, such as the certificate and key of an admin kubeconfig. */
export function clusterCredentialsIn({ prior_state }: Plan): string[] {
  const resources = prior_state?.values?.root_module.resources ?? [];
  const isFromOvh = ({ type }: { type: string }): boolean =>
    ["ovhkube_kubeconfig", "ovhkube_connection"].includes(type);
  return credentialsIn(resources.filter(isFromOvh).map(({ values }) => values));
}

/**
 * Whether a change does nothing but put a newer token of the same account, or one of the `current` credentials, in the
 * place of another.
 */
export function onlySwapsCredentials(change: ValueChange, configured: unknown, current: Set<string>): boolean {
  const isSwap = (old: string, next: string): boolean => {
    const account = claimsOf(next)?.subject;
    return old === next || current.has(next) || (account !== undefined && account === claimsOf(old)?.subject);
  };
  const isSameButForSwaps = (before: unknown, after: unknown): boolean => {
    const [old, next] = [separate(before), separate(after)];
    return old.rest === next.rest && old.credentials.every((each, index) => isSwap(each, next.credentials[index]));
  };
  const hasSwap = credentialsIn(change.before).join() !== credentialsIn(change.after).join();
  return hasSwap && changesNothing(change, configured, isSameButForSwaps);
}

/**
 * Whether each plain value of a change `isSame` as before. An unknown value could hide an edit, unless `configured`, which
 * is the plan's `expressions`, shows that the provider computes it. `true` stands for an expression that sets all below it.
 */
export function changesNothing(
  { before, after, after_unknown }: Omit<ValueChange, "actions">,
  configured: unknown,
  isSame: (before: unknown, after: unknown) => boolean = Object.is,
): boolean {
  if (after_unknown === true) return configured === undefined;
  // Providers store an unset argument as null or as its type's empty value.
  if (!before && !after) return true;
  const [oldFields, newFields, unknownFields, expressions] = [before, after, after_unknown, configured].map(fieldsOf);
  if (!oldFields && !newFields) return isSame(before, after);
  const changesType = (before && !oldFields) || (after && !newFields);
  if (changesType) return false;

  const isOneExpression =
    configured === true || ["references", "constant_value"].some((key) => expressions?.[key] !== undefined);
  return Object.keys({ ...oldFields, ...newFields, ...unknownFields }).every((key) => {
    const field = { before: oldFields?.[key], after: newFields?.[key], after_unknown: unknownFields?.[key] };
    return changesNothing(field, isOneExpression || expressions?.[key], isSame);
  });
}

/** Whether a change adds, replaces or removes a token, or brings in one of the `current` credentials. */
export function touchesCredentials({ before, after }: ValueChange, current: Set<string>): boolean {
  const matter = (value: unknown): string =>
    [...new Set(credentialsIn(value))]
      .filter((credential) => current.has(credential) || claimsOf(credential))
      .sort()
      .join();
  return matter(before) !== matter(after);
}

function fieldsOf(value: unknown): Values | undefined {
  return typeof value === "object" && value !== null ? (value as Values) : undefined;
}
