import { validateHeaderName, validateHeaderValue } from "node:http";
import { snakeCase } from "../rules/text";
import {
  CREDENTIAL_CHOICES,
  CREDENTIAL_KINDS,
  type CredentialSetting,
  type Endpoint,
  endpointProblem,
  mixedCredentialsProblem,
  NAMED_ENDPOINTS,
  type OvhArguments,
} from "../rules/ovh-credentials";
import { defaultConfigurationFiles, readConfigurationFile, type Sections } from "./configuration-file";
import { messageOf } from "./errors";
import { chooseProfile, Rank, type RankedValue } from "./profiles";

export type Credentials =
  | { kind: "applicationKey"; applicationKey: string; applicationSecret: string; consumerKey: string }
  | { kind: "oauth2"; clientId: string; clientSecret: string; tokenUrl: string }
  | { kind: "accessToken"; accessToken: string };

export interface OvhConfiguration {
  /** With no trailing slash. */
  readonly baseUrl: string;
  readonly credentials: Credentials;
  /** Sent with every API call. */
  readonly headers: Readonly<Record<string, string>>;
  /** Calls per second; unlimited when absent. */
  readonly apiRateLimit?: number;
  /** What the user should be told about it. */
  readonly warnings: readonly string[];
}

export interface ConfigurationSources {
  /** @default process.env */
  readonly env?: NodeJS.ProcessEnv;
  /** Paths, of which later ones win. @default /etc/ovh.conf, ~/.ovh.conf and ./ovh.conf */
  readonly files?: readonly string[];
}

export class ConfigurationError extends Error {
  override readonly name = "ConfigurationError";

  constructor(
    message: string,
    /** The setting at fault, when it is a single one. */
    readonly setting?: keyof OvhArguments,
  ) {
    super(message);
  }
}

type TextSetting = CredentialSetting | "endpoint" | "profile";
type Lookup = (setting: TextSetting, section?: string) => RankedValue | undefined;

interface ConfigurationFile {
  readonly path: string;
  readonly sections: Sections;
}

/** Resolves each setting alone, as OVH's own tools do: the argument, else `OVH_*`, else `ovh.conf`. */
export function loadConfiguration(args: OvhArguments, sources: ConfigurationSources = {}): OvhConfiguration {
  const { env = process.env, files: paths = defaultConfigurationFiles() } = sources;
  const files = paths.map((path) => ({ path, sections: readFile(path) })).reverse();
  const plain = lookupIn(args, env, files);
  const others = CREDENTIAL_KINDS.flat().flatMap((setting) => plain(setting, plain("endpoint")?.value) ?? []);
  const { section, warning, problem } = chooseProfile(plain("profile"), others, files);
  if (problem) throw new ConfigurationError(problem, "profile");

  const lookup = section ? lookupIn(args, {}, files) : plain;
  const name = endpointName((section && lookup("endpoint", section)) || plain("endpoint"), plain, paths);
  const endpoint = endpointOf(name);
  return {
    baseUrl: endpoint.baseUrl,
    credentials: credentialsFor(section ?? name, endpoint, lookup, paths),
    headers: headersOf(args, env),
    apiRateLimit: rateLimitOf(args),
    warnings: warning ? [warning] : [],
  };
}

function lookupIn(args: OvhArguments, env: NodeJS.ProcessEnv, files: readonly ConfigurationFile[]): Lookup {
  return (setting, section = "default") => {
    const candidates = [
      { value: args[setting], origin: "the arguments", rank: Rank.argument },
      { value: env[variableOf(setting)], origin: variableOf(setting), rank: Rank.variable },
      ...files.map(({ path, sections }) => ({
        value: sections.get(section)?.get(snakeCase(setting)),
        origin: `${sectionTitle(section)} in ${path}`,
        rank: Rank.file,
      })),
    ];
    return candidates.map((found) => ({ ...found, value: found.value?.trim() ?? "" })).find(({ value }) => value);
  };
}

function readFile(path: string): Sections {
  try {
    return readConfigurationFile(path);
  } catch (error) {
    throw new ConfigurationError(`Cannot read ${path}: ${messageOf(error)}.`);
  }
}

function endpointName(found: RankedValue | undefined, lookup: Lookup, files: readonly string[]): string {
  if (!found) {
    const noCredentials = !CREDENTIAL_KINDS.flat().some((setting) => lookup(setting, "ovh-eu"));
    throw new ConfigurationError(
      `No OVH endpoint is set. Give one, such as ovh-eu, ${placesFor("OVH_ENDPOINT", "default", files)}.` +
        (noCredentials ? ` No OVH credentials were found either: set ${CREDENTIAL_CHOICES}.` : ""),
      "endpoint",
    );
  }
  const problem = endpointProblem(found.value);
  if (problem) throw new ConfigurationError(`${problem} It comes from ${found.origin}.`, "endpoint");
  return found.value;
}

function endpointOf(name: string): Endpoint {
  return (
    NAMED_ENDPOINTS.get(name) ??
    [...NAMED_ENDPOINTS.values()].find(({ baseUrl }) => baseUrl === name.replace(/\/v1$/, "/1.0")) ?? {
      baseUrl: name,
      tokenUrl: new URL("/auth/oauth2/token", name).href,
    }
  );
}

function credentialsFor(section: string, endpoint: Endpoint, lookup: Lookup, files: readonly string[]): Credentials {
  const given = CREDENTIAL_KINDS.flat().filter((setting) => lookup(setting, section));
  const describe = (setting: CredentialSetting): string =>
    `${snakeCase(setting)} from ${lookup(setting, section)?.origin}`;
  if (given.length === 0) {
    const places = placesFor("OVH_* variables", section, files);
    throw new ConfigurationError(`No OVH credentials were found. Set ${CREDENTIAL_CHOICES}, ${places}.`);
  }
  const mixed = mixedCredentialsProblem(Object.fromEntries(given.map((setting) => [setting, "set"])), describe);
  if (mixed) throw new ConfigurationError(mixed);

  const need = (setting: CredentialSetting): string => {
    const value = lookup(setting, section)?.value;
    if (value === undefined) {
      throw new ConfigurationError(
        `The OVH credentials are incomplete: ${snakeCase(setting)} is missing beside ${given.map(describe).join(" and ")}. ` +
          `Set it ${placesFor(variableOf(setting), section, files)}.`,
        setting,
      );
    }
    if (/[^ -~]/.test(value)) {
      throw new ConfigurationError(`${describe(setting)} holds a line break or a non-ASCII character.`, setting);
    }
    return value;
  };
  if (given[0] === "accessToken") return { kind: "accessToken", accessToken: need("accessToken") };
  if (given[0] === "clientId" || given[0] === "clientSecret") {
    const { tokenUrl } = endpoint;
    if (!tokenUrl)
      throw new ConfigurationError(`${endpoint.baseUrl} does not offer OAuth2. Use an application key.`, "endpoint");
    return { kind: "oauth2", clientId: need("clientId"), clientSecret: need("clientSecret"), tokenUrl };
  }
  return {
    kind: "applicationKey",
    applicationKey: need("applicationKey"),
    applicationSecret: need("applicationSecret"),
    consumerKey: need("consumerKey"),
  };
}

function headersOf({ userAgentExtra, httpHeaders }: OvhArguments, env: NodeJS.ProcessEnv): Record<string, string> {
  const userAgent = `cdktf-kubecreds ${userAgentExtra ?? ""}`.trim();
  const extra = httpHeaders ? Object.entries(httpHeaders) : headersFromEnvironment(env);
  return Object.fromEntries([
    checkedHeader("User-Agent", userAgent, "userAgentExtra"),
    ...extra.map(([name, value]) => checkedHeader(name, value, "httpHeaders")),
  ]);
}

function headersFromEnvironment(env: NodeJS.ProcessEnv): [string, string][] {
  const headers: [string, string][] = [];
  for (let line; (line = env[`OVH_HTTP_HEADERS_${headers.length}`]);) {
    const colon = line.indexOf(":");
    if (colon < 1) {
      throw new ConfigurationError(`OVH_HTTP_HEADERS_${headers.length} must read "Name: value".`, "httpHeaders");
    }
    headers.push([line.slice(0, colon).trim(), line.slice(colon + 1).trim()]);
  }
  return headers;
}

function checkedHeader(name: string, value: string, setting: keyof OvhArguments): [string, string] {
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
  } catch (error) {
    throw new ConfigurationError(`${snakeCase(setting)} cannot be sent: ${messageOf(error)}.`, setting);
  }
  return [name.toLowerCase(), value];
}

function rateLimitOf({ apiRateLimit }: OvhArguments): number | undefined {
  if (!((apiRateLimit ?? 0) >= 0)) {
    const message = `api_rate_limit is ${apiRateLimit}. Give a number of calls per second, or 0 for no limit.`;
    throw new ConfigurationError(message, "apiRateLimit");
  }
  return apiRateLimit || undefined;
}

/** Terraform takes `[default]` in a message for a colour code, and drops it. */
function sectionTitle(section: string): string {
  return section === "default" ? "the default section" : `[${section}]`;
}

function placesFor(variable: string, section: string, files: readonly string[]): string {
  const inFiles = files.length > 0 ? `, or under ${sectionTitle(section)} in ${files.join(" or ")}` : "";
  return `in the arguments, in ${variable}${inFiles}`;
}

function variableOf(setting: TextSetting): string {
  return `OVH_${snakeCase(setting).toUpperCase()}`;
}
