import type { Reset } from "./choose";
import { changesOf, entryOf, type Plan, type ResourceChange, type Values, verbOf } from "../project/plan";
import type { Block } from "../project/stacks";
import { effectOf } from "./effect";

const NOT_VALUES = ["//", "depends_on"];
const ASKED_FOR = ["replace_because_tainted", "replace_by_request"];

/** The changes of a plan, apart from the reset's own and those of connections, which write nothing. */
export function otherChanges(plan: Plan, { resources }: Reset): ResourceChange[] {
  return changesOf(plan).filter((entry) => !resources.includes(entry.address) && entry.type !== "ovhkube_connection");
}

/**
 * The changes that the reset does not account for, judged from the configuration. This is for a reset that is already
 * owed or done. Otherwise a plan without it gives the exact answer.
 */
export function unexplainedChanges(plan: Plan, reset: Reset): ResourceChange[] {
  const isAffected = affectedBy(reset);
  const drift = new Map(plan.resource_drift?.map(({ address, change }) => [address, change]));
  // An apply that stopped halfway had already destroyed what it meant to replace.
  const own = entryOf(plan, reset);
  const wasInterrupted = Boolean(own?.change.before?.pending) || (effectOf(own) === "fires" && !own?.change.before);

  return otherChanges(plan, reset).filter((entry) => {
    const { address, type, name, action_reason = "", change } = entry;
    const block = address.startsWith("module.") ? undefined : reset.stack.configuration.resource?.[type]?.[name];
    if (!block || !isAffected(block) || ASKED_FOR.includes(action_reason)) return true;

    const verb = verbOf(entry);
    const earlier = [change.before, drift.get(address)?.before].filter((values) => values != null);
    if (verb === "create" && earlier.length === 0) return !wasInterrupted;
    if (!["create", "update", "replace"].includes(verb)) return true;
    const isKept = (key: string): boolean =>
      earlier.some((values) => isSame(values[key], change.after?.[key], change.after_unknown?.[key], block[key]));
    return !Object.keys(change.after ?? {}).every(isKept);
  });

  /** Leaves aside what is unknown, or is given by an expression that follows the reset. */
  function isSame(before: unknown, after: unknown, unknown: unknown, given: unknown): boolean {
    if (unknown === true || (typeof given === "string" && isAffected(given))) return true;
    const [was, is, hidden, parts] = [before, after, unknown, given].map(fieldsOf);
    // Providers store an unset argument as null or as its type's empty value.
    if (!was && !is) return (before || null) === (after || null);
    // A nested block is an object in the configuration, and a list of one in the plan.
    const isBlock = Array.isArray(is ?? was) && !Array.isArray(given);
    return Object.keys({ ...was, ...is }).every((key) =>
      isSame(was?.[key], is?.[key], hidden?.[key], isBlock ? given : parts?.[key]),
    );
  }
}

function fieldsOf(value: unknown): Values | undefined {
  return typeof value === "object" && value !== null ? (value as Values) : undefined;
}

/** Tells whether a piece of configuration follows the reset, directly or through other blocks. */
function affectedBy({ address, kind, stack }: Reset): (configuration: unknown) => boolean {
  const { resource = {}, data = {}, locals = {} } = stack.configuration;
  const blocks = new Map<string, unknown>(Object.entries(locals).map(([name, value]) => [`local.${name}`, value]));
  for (const [name, block] of byAddress(resource)) blocks.set(name, block);
  // A data source is read again when what it merely depends on changes.
  for (const [name, block] of byAddress(data)) blocks.set(`data.${name}`, [block, block.depends_on]);

  const affected = new Set([address]);
  const follows = (configuration: unknown): boolean => referencesIn(configuration).some((name) => affected.has(name));
  for (let known = 0; known < affected.size;) {
    known = affected.size;
    for (const [name, block] of blocks) {
      if (affected.has(name) || !follows(block)) continue;
      const isConnection = name.startsWith("ovhkube_connection.");
      for (const signal of isConnection ? kind.signals.map((attribute) => `${name}.${attribute}`) : [name]) {
        affected.add(signal);
      }
    }
  }
  return follows;
}

function byAddress(types: Record<string, Record<string, Block> | undefined>): [string, Block][] {
  return Object.entries(types).flatMap(([type, named = {}]) =>
    Object.entries(named).map(([name, block]): [string, Block] => [`${type}.${name}`, block]),
  );
}

/** `a.b.c` gives `a.b` and `a.b.c`: a block, and perhaps its attribute. */
function referencesIn(configuration: unknown): string[] {
  const text = JSON.stringify(configuration ?? null, (key, value) => (NOT_VALUES.includes(key) ? undefined : value));
  return [...text.matchAll(/([\w-]+\.[\w-]+)(\.[\w-]+)?/g)].flatMap(([whole, block]) => [block, whole]);
}
