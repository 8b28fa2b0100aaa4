import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseDocument, visit } from "yaml";
import { at, listOf } from "../../audit/fields";
import type { Values } from "../project/plan";

/** What `helm_release` and `helm_template` share, and what decides which chart is found or what it makes. */
const PATHS = ["chart", "repository", "keyring", "repository_ca_file", "repository_cert_file", "repository_key_file"];
const PLAIN = [
  ...["name", "namespace", "version", "devel", "verify", "dependency_update", "disable_webhooks"],
  ...["repository_username", "repository_password", "pass_credentials", "values", "set_list"],
];
const SETS = ["set", "set_sensitive"];
export const TEMPLATE_ARGUMENTS = [...PATHS, ...PLAIN, ...SETS];

/** The Helm provider's settings that decide which chart is found. */
const PROVIDER_PATHS = ["plugins_path", "registry_config_path", "repository_config_path", "repository_cache"];
export const PROVIDER_SETTINGS = [...PROVIDER_PATHS, "registries"];

/** Hiding shorter values, such as `true` or a port, would make an error unreadable. */
const SHORTEST_SECRET = 8;

/** Terraform ran in the stack's folder, and the rendering does not. */
export function fromFolder(directory: string, path: unknown): unknown {
  return typeof path === "string" && path && existsSync(resolve(directory, path)) ? resolve(directory, path) : path;
}

export function providerSettings(settings: Values, directory: string): Values {
  const placed = (name: string, value: unknown): unknown =>
    PROVIDER_PATHS.includes(name) && value ? resolve(directory, String(value)) : value;
  return Object.fromEntries(Object.entries(settings).map(([name, value]) => [name, placed(name, value)]));
}

/** The arguments of `helm_template` for a `helm_release` in state. */
export function templateArguments(release: Values, directory: string): Values {
  return Object.fromEntries([
    ...PLAIN.map((name) => [name, release[name] ?? null]),
    ...PATHS.map((name) => [name, fromFolder(directory, release[name]) ?? null]),
    ...SETS.map((name) => [name, asSet(release[name])]),
  ]);
}

/** A release takes these in order, and the last of a name counts. `helm_template` sorts them, and refuses "" as a type. */
function asSet(list: unknown): Values[] {
  const last = new Map(
    listOf(list).map(({ name, value, type }) => [name, { name, value: value ?? "", type: type || "auto" }]),
  );
  return [...last.values()];
}

/** Why state does not hold all the values with which a release was installed, if it does not. */
export function missingValuesOf(release: Values): string | undefined {
  if (Number(release.set_wo_revision) > 0) return "State does not hold the release's write-only values.";
  const hasNone = ["values", "set_list", ...SETS].every((name) => listOf(release[name]).length === 0);
  // Helm also reuses the earlier values in an upgrade that gives none.
  const reusesValues = release.reuse_values === true || (hasNone && at(release.metadata).values !== "{}");
  const wasUpgraded = Number(at(release.metadata).revision) > 1;
  const keepsEarlier = wasUpgraded && reusesValues && release.reset_values !== true;
  return keepsEarlier ? "The release reuses the values of earlier deploys, which state does not hold." : undefined;
}

/** A chart's error may quote any value or URL. This hides what is marked as secret, and all else that could be. */
export function redacted(message: string, releases: Values[], settings: Values): string {
  const valuesIn = (list: unknown): unknown[] => listOf(list).flatMap(({ value }) => value);
  const marked = [
    ...releases.flatMap((release) => [release.repository_password, ...valuesIn(release.set_sensitive)]),
    ...listOf(settings.registries).map(({ password }) => password),
  ];
  const unmarked = releases.flatMap((release) => [
    ...listOf<string>(release.values).flatMap(scalarsIn),
    ...valuesIn(release.set),
    ...valuesIn(release.set_list),
  ]);
  const secrets = [...marked.filter(Boolean), ...unmarked.filter((value) => String(value).length >= SHORTEST_SECRET)];
  const withBareUrls = message.replace(/(?<=:\/\/)[^\s/]+@/g, "").replace(/(:\/\/[^\s?"]+)\?[^\s"]+/g, "$1");
  return secrets
    .map(String)
    .sort((a, b) => b.length - a.length)
    .reduce((text, secret) => text.replaceAll(secret, "(sensitive value)"), withBareUrls);
}

/** The values in a YAML text, without its keys. An error may quote one line of a longer value. */
function scalarsIn(yaml: string): string[] {
  const scalars: string[] = [];
  visit(parseDocument(String(yaml), { uniqueKeys: false }), {
    Scalar(place, { source = "" }) {
      if (place !== "key") scalars.push(...source.split("\n"));
    },
  });
  return scalars;
}
