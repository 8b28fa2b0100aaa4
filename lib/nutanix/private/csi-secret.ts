import { IConstruct } from "constructs";
import { constructError } from "../../core/errors";
import { checkNowOrAtPlan, checkValue, PlanCheck } from "../../core/check-props";
import { oneOf } from "../../rules/checks";
import { numberText } from "../delivery/expressions";
import { CredentialSource } from "../delivery/source";
import { Account, NutanixLogin } from "../formats/accounts";
import { hostChecks, noColon, notEmpty, portNumber } from "../formats/checks";
import { PrismEndpoint } from "../nutanix-csi-props";

const KEY_FIELDS = "endpoint:port:user:password";
const ADDRESS_ADVICE = ". Give the port as `port`, and a host name for an IPv6 address";

type Entries = Record<string, string>;

export interface CsiSecret {
  readonly usesApiKey: boolean;
  readonly hasFilesKey: boolean;
  /** The entries of the driver's Secret. */
  readonly format: (accounts: readonly Account[]) => Entries;
  readonly checks: PlanCheck[];
}

export function csiSecret(scope: IConstruct, source: CredentialSource, prism: PrismEndpoint): CsiSecret {
  checkValue(scope, "prism.kind", prism?.kind ?? "", oneOf("central", "element"));
  const [{ apiKey, fileServer }] = source.declared;
  const usesApiKey = prism.kind === "central" && apiKey !== undefined;
  const port = numberText(prism.port ?? 9440);
  const login = usesApiKey ? apiKeyLogin(prism.endpoint, port) : passwordLogin(scope, source, prism, port);
  return {
    usesApiKey,
    hasFilesKey: fileServer !== undefined,
    format: (accounts) => ({ ...login.format(accounts), ...filesKey(accounts) }),
    checks: [
      ...source.checks,
      ...checkNowOrAtPlan(scope, "prism.endpoint", prism.endpoint, ...hostChecks(noColon(KEY_FIELDS, ADDRESS_ADVICE))),
      ...checkNowOrAtPlan(scope, "prism.port", port, portNumber),
      ...login.checks,
    ],
  };
}

type Login = Pick<CsiSecret, "format" | "checks">;

function apiKeyLogin(host: string, port: string): Login {
  return {
    format: ([{ apiKey = "" }]) => ({ host, port, key_type: "api-key", key_value: apiKey, auth_type: "service-auth" }),
    checks: [],
  };
}

/** `endpoint:port:user:password`. The driver splits at the first three colons, so the password may hold more. */
function passwordLogin(scope: IConstruct, source: CredentialSource, prism: PrismEndpoint, port: string): Login {
  const position = prism.kind === "element" ? elementPosition(scope, source, prism.name) : undefined;
  const loginIn = ([account]: readonly Account[]): NutanixLogin => {
    const login = position === undefined ? account.prismCentral : account.prismElements?.[position];
    if (login) return login;
    throw constructError(scope, `${source.origin} has no Prism Central login. Add one, or use a Prism Element.`);
  };
  const { username, password } = loginIn(source.declared);
  return {
    format: (accounts) => ({
      key: [prism.endpoint, port, loginIn(accounts).username, loginIn(accounts).password].join(":"),
    }),
    checks: [
      ...checkNowOrAtPlan(scope, `the username in ${source.origin}`, username, notEmpty, noColon(KEY_FIELDS)),
      ...checkNowOrAtPlan(scope, `the password in ${source.origin}`, password, notEmpty),
    ],
  };
}

function filesKey([{ fileServer }]: readonly Account[]): Entries {
  return fileServer ? { "files-key": [fileServer.host, fileServer.username, fileServer.password].join(":") } : {};
}

function elementPosition(scope: IConstruct, source: CredentialSource, wanted?: string): number {
  const names = (source.declared[0].prismElements ?? []).map(({ name }) => name);
  if (names.length === 0) {
    throw constructError(scope, `${source.origin} has no Prism Element login. Add one to prismElements.`);
  }
  const positions = [...names.keys()].filter((position) => wanted === undefined || names[position] === wanted);
  if (positions.length === 1) return positions[0];
  const found = positions.length === 0 ? "no Prism Element" : "several Prism Elements";
  const named = wanted === undefined ? "" : ` named "${wanted}"`;
  throw constructError(scope, `${source.origin} has ${found}${named}. Set prism.name to one of: ${names.join(", ")}.`);
}
