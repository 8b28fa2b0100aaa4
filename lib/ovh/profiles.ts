import { snakeCase } from "../rules/text";
import { CREDENTIAL_KINDS } from "../rules/ovh-credentials";
import type { Sections } from "./configuration-file";

const PREFIX = "profile:";

/** Where a setting was given. A higher one wins. */
export const Rank = { file: 0, variable: 1, argument: 2 };

export interface RankedValue {
  readonly value: string;
  /** For messages. */
  readonly origin: string;
  readonly rank: number;
}

export interface ProfileChoice {
  /** The section of `ovh.conf` to take the endpoint and the credentials from, if it is a profile's. */
  readonly section?: string;
  readonly warning?: string;
  readonly problem?: string;
}

/**
 * A profile is an account of its own, as OVH's command line writes it, so it is never mixed with other credentials.
 * OVH's Terraform provider ignores profiles. So when a profile and credentials have the same rank, the credentials win.
 */
export function chooseProfile(
  asked: RankedValue | undefined,
  credentials: readonly RankedValue[],
  files: readonly { readonly sections: Sections }[],
): ProfileChoice {
  if (!asked || asked.value === "default") return {};
  const title = `profile "${asked.value}", from ${asked.origin},`;
  const { rank } = asked;
  const others = credentials.find((found) => found.rank >= rank);
  if (others) {
    if (rank === Rank.argument) return { problem: `The ${title} comes with credentials. Give one or the other.` };
    if (rank === Rank.file && others.rank !== Rank.file) return {};
    const advice = rank === Rank.file ? `Set OVH_PROFILE to "${asked.value}" or to "default"` : "Unset one of the two";
    return { warning: `The OVH ${title} is not used: the credentials come from ${others.origin}. ${advice}.` };
  }

  const section = PREFIX + asked.value;
  const keys = CREDENTIAL_KINDS.flat().map(snakeCase);
  if (files.some(({ sections }) => keys.some((key) => sections.get(section)?.get(key)))) return { section };
  const names = new Set(
    files.flatMap(({ sections }) => [...sections.keys()].filter((name) => name.startsWith(PREFIX))),
  );
  const choices = [...names].map((name) => name.slice(PREFIX.length)).join(", ") || "none";
  return {
    problem: `The OVH ${title} has no credentials under [${section}] in ovh.conf. Its profiles are: ${choices}.`,
  };
}
