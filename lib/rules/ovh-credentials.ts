/** How to reach OVH. Whatever is left out is looked up in `OVH_*` variables, then in `ovh.conf`. */
export interface OvhArguments {
  /** A name such as `ovh-eu`, or the API's base URL. */
  readonly endpoint?: string;
  /** The `[profile:<name>]` section of `ovh.conf` to use. */
  readonly profile?: string;
  readonly applicationKey?: string;
  readonly applicationSecret?: string;
  readonly consumerKey?: string;
  readonly clientId?: string;
  readonly clientSecret?: string;
  readonly accessToken?: string;
  /** Appended to the User-Agent header. */
  readonly userAgentExtra?: string;
  /** Sent with every API call. */
  readonly httpHeaders?: Readonly<Record<string, string>>;
  /** Calls per second; 0 is unlimited. */
  readonly apiRateLimit?: number;
}

export interface Endpoint {
  readonly baseUrl: string;
  /** Absent where OAuth2 is not offered. */
  readonly tokenUrl?: string;
}

export const NAMED_ENDPOINTS: ReadonlyMap<string, Endpoint> = new Map([
  ["ovh-eu", { baseUrl: "https://eu.api.ovh.com/1.0", tokenUrl: "https://www.ovh.com/auth/oauth2/token" }],
  ["ovh-ca", { baseUrl: "https://ca.api.ovh.com/1.0", tokenUrl: "https://ca.ovh.com/auth/oauth2/token" }],
  ["ovh-us", { baseUrl: "https://api.us.ovhcloud.com/1.0", tokenUrl: "https://us.ovhcloud.com/auth/oauth2/token" }],
  ["kimsufi-eu", { baseUrl: "https://eu.api.kimsufi.com/1.0" }],
  ["kimsufi-ca", { baseUrl: "https://ca.api.kimsufi.com/1.0" }],
  ["soyoustart-eu", { baseUrl: "https://eu.api.soyoustart.com/1.0" }],
  ["soyoustart-ca", { baseUrl: "https://ca.api.soyoustart.com/1.0" }],
]);

/** The settings that make up each kind of credentials. */
export const CREDENTIAL_KINDS = [
  ["applicationKey", "applicationSecret", "consumerKey"],
  ["clientId", "clientSecret"],
  ["accessToken"],
] as const;

export type CredentialSetting = (typeof CREDENTIAL_KINDS)[number][number];

export const CREDENTIAL_CHOICES =
  "an application key with its secret and consumer key, an OAuth2 client id with its secret, or an access token";

export function isLoopback(url: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
}

/** Why `endpoint` cannot be used, if it cannot. */
export function endpointProblem(endpoint: string): string | undefined {
  if (NAMED_ENDPOINTS.has(endpoint)) return undefined;
  // Checked before anything quotes the value, which would then hold a secret.
  if (/[@?#]/.test(endpoint)) return "The endpoint must not hold a user name, a password, a query or a fragment.";
  const quoted = JSON.stringify(endpoint);
  if (!/^https?:\/\/\S+$/.test(endpoint) || !URL.canParse(endpoint)) {
    const names = [...NAMED_ENDPOINTS.keys()].join(", ");
    return `Unknown endpoint ${quoted}. Use one of ${names}, or a URL such as https://eu.api.ovh.com/1.0.`;
  }
  if (endpoint.endsWith("/")) return `The endpoint ${quoted} ends with a slash. Remove it.`;
  const url = new URL(endpoint);
  if (url.protocol === "http:" && !isLoopback(url)) {
    return `The endpoint ${quoted} would send credentials unencrypted. Use https; plain http is for loopback only.`;
  }
  return undefined;
}

/** Names the settings at fault when `args` holds more than one kind of credentials. */
export function mixedCredentialsProblem(
  args: OvhArguments,
  describe: (setting: CredentialSetting) => string = (setting) => setting,
): string | undefined {
  const given = CREDENTIAL_KINDS.map((kind) => kind.filter((setting) => args[setting])).filter((kind) => kind.length);
  if (given.length < 2) return undefined;
  const found = given.map((kind) => kind.map((setting) => describe(setting)).join(", ")).join("; ");
  return `OVH credentials of more than one kind are set: ${found}. Keep only one kind: ${CREDENTIAL_CHOICES}.`;
}
