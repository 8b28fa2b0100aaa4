import { Annotations, Fn, Token } from "cdktf";
import { Construct } from "constructs";
import { constructError, within } from "../core/errors";
import { Account, FileServerLogin, mapLogins, NutanixLogin, PrismElementLogin } from "./formats/accounts";
import { needsTextTags, readCredentialsFile, TAG_AS_TEXT } from "./formats/credentials-file";
import { hostChecks, noColon, notEmpty, oneLine } from "./formats/checks";
import { checkNowOrAtPlan, PlanCheck } from "../core/check-props";
import { quoted } from "../core/literal";
import { RevisionOptions } from "./delivery/fingerprint";
import { CredentialSource } from "./delivery/source";

/** Logins that only the CSI driver uses, and for which ccoctl's file has no place. */
export interface CsiLoginOptions extends RevisionOptions {
  /**
   * The API key of a Prism Central service account, from a sensitive variable. The driver, 3.3.8 or later, then logs in
   * with it instead of `prismCentral`.
   *
   * @default - the driver uses a user name and password
   */
  readonly prismCentralApiKey?: string;
  /**
   * The file server on which `dynamicfile` classes make shares. It becomes the Secret's `files-key`.
   *
   * @default - none
   */
  readonly fileServer?: FileServerLogin;
}

export interface NutanixCredentialsProps extends CsiLoginOptions {
  /** @default - none: OpenShift cannot be served, and the CSI driver only through Prism Element */
  readonly prismCentral?: NutanixLogin;
  /** @default - none */
  readonly prismElements?: readonly PrismElementLogin[];
}

export interface NutanixCredentialsFileProps extends CsiLoginOptions {
  /**
   * ccoctl's credentials file, of at most 1 MiB, or a directory that holds it as `credentials`.
   *
   * @default "~/.nutanix/credentials"
   */
  readonly path?: string;
}

const FROM_FILE = Symbol("fromFile");

/** Prism logins, declared once. Give them to each consumer, and one change here rotates them all. */
export class NutanixCredentials extends Construct {
  /** Synth checks the file, and Terraform reads the logins from it: they are in no synthesized JSON, plan or state. */
  public static fromFile(scope: Construct, id: string, props: NutanixCredentialsFileProps = {}): NutanixCredentials {
    const marked = { ...props, [FROM_FILE]: props };
    return new NutanixCredentials(scope, id, marked);
  }

  readonly #source: CredentialSource;

  constructor(scope: Construct, id: string, props: NutanixCredentialsProps) {
    super(scope, id);
    const { revision, revisionKey } = props;
    if (revision !== undefined && revisionKey !== undefined) {
      throw constructError(this, "has both revision and revisionKey. A revision needs no key: remove one.");
    }
    const file = (props as { [FROM_FILE]?: NutanixCredentialsFileProps })[FROM_FILE];
    const prism = file ? fromFile(this, file.path) : fromValues(this, props);
    mapLogins(prism.declared, (login) => checkNormalized(this, prism.origin, login));
    const logins = withCsiLogins(this, prism, props);
    this.#source = { owner: this, revision, revisionKey, ...logins };
  }

  /** @internal */
  public _source(): CredentialSource {
    return this.#source;
  }
}

type Logins = Pick<CredentialSource, "origin" | "declared" | "accounts" | "checks">;

function fromValues(scope: Construct, props: NutanixCredentialsProps): Logins {
  const { prismCentral, prismElements } = props;
  if (!prismCentral && !prismElements?.length && props.prismCentralApiKey === undefined) {
    throw constructError(scope, "has no login. Give prismCentral, prismCentralApiKey, or an entry in prismElements.");
  }
  const checks: PlanCheck[] = [];
  const accounts = mapLogins([{ prismCentral, prismElements }], (login, [, , , kind, index]) => {
    const field = index === undefined ? kind : `${kind}[${index}]`;
    checks.push(...checkNowOrAtPlan(scope, `${field}.username`, login.username, notEmpty, oneLine));
    checks.push(...checkSecret(scope, `${field}.password`, login.password, ", or NutanixCredentials.fromFile"));
    return { ...login };
  });
  prismElements?.forEach(({ name }, index) => checkNowOrAtPlan(scope, `prismElements[${index}].name`, name, notEmpty));
  return { origin: scope.node.path, declared: accounts, accounts, checks };
}

function withCsiLogins(scope: Construct, logins: Logins, options: CsiLoginOptions): Logins {
  const { prismCentralApiKey: apiKey, fileServer } = options;
  const checks = [...logins.checks];
  if (apiKey !== undefined) checks.push(...checkSecret(scope, "prismCentralApiKey", apiKey));
  if (fileServer) {
    const colonCheck = noColon("host:user:password");
    checks.push(
      ...checkNowOrAtPlan(scope, "fileServer.host", fileServer.host, ...hostChecks(colonCheck)),
      ...checkNowOrAtPlan(scope, "fileServer.username", fileServer.username, notEmpty, oneLine, colonCheck),
      ...checkSecret(scope, "fileServer.password", fileServer.password),
    );
    checkNormalized(scope, scope.node.path, fileServer);
  }
  const extend = ([first, ...rest]: readonly Account[]): Account[] => [{ ...first, apiKey, fileServer }, ...rest];
  return { origin: logins.origin, declared: extend(logins.declared), accounts: extend(logins.accounts), checks };
}

function checkSecret(scope: Construct, field: string, value: string, alternative = ""): PlanCheck[] {
  const checks = checkNowOrAtPlan(scope, field, value, notEmpty, oneLine);
  if (!Token.isUnresolved(value)) {
    Annotations.of(scope).addWarning(
      `${field} is a plain value, so it is in the synthesized JSON and in saved plans. ` +
        `Use a sensitive Terraform variable${alternative}.`,
    );
  }
  return checks;
}

function fromFile(scope: Construct, location?: string): Logins {
  if (location === "" || Token.isUnresolved(location)) {
    throw constructError(scope, "path is empty or a token. The file is checked at synth, so give a plain path.");
  }
  const file = within(scope, () => readCredentialsFile(location));
  let text = Fn.sensitive(Fn.file(quoted(file.path)));
  if (within(scope, () => needsTextTags(file))) {
    text = Fn.replace(text, quoted(`/${TAG_AS_TEXT.pattern.source}/`), quoted(TAG_AS_TEXT.replacement));
  }
  // yamldecode takes a final "---" for a second document, and refuses it.
  const document = Fn.yamldecode(Fn.replace(text, quoted("/(?m)^---\\s*\\z/"), ""));
  const accounts = mapLogins(file.accounts, (login, path) => {
    const read = (field: keyof NutanixLogin): string =>
      login[field] && Token.asString(Fn.lookupNested(document, [...path, field]));
    return { username: read("username"), password: read("password") };
  });
  return { origin: file.path, declared: file.accounts, accounts, checks: [] };
}

function checkNormalized(scope: Construct, origin: string, login: NutanixLogin): NutanixLogin {
  if ([login.username, login.password].every((text) => text === text.normalize("NFC"))) return login;
  throw constructError(
    scope,
    `a login in ${origin} is not in Unicode's composed form (NFC), and Terraform would change its bytes. ` +
      "Type its accented letters as single characters, in Prism too.",
  );
}
