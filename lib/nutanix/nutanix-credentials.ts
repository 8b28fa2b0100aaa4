import { Annotations, Fn, Token } from "cdktf";
import { Construct } from "constructs";
import { constructError, within } from "../core/errors";
import { Account, mapLogins, NutanixLogin, PrismElementLogin } from "./formats/accounts";
import { readCredentialsFile } from "./formats/credentials-file";
import { NOT_EMPTY, ONE_LINE } from "./formats/rules";
import { check, PlanCheck } from "./delivery/checks";
import { quoted } from "./delivery/expressions";
import { RevisionOptions } from "./delivery/fingerprint";
import { CredentialSource } from "./delivery/source";

export interface NutanixCredentialsProps extends RevisionOptions {
  /** @default - none: OpenShift cannot be served, and the CSI driver only through Prism Element */
  readonly prismCentral?: NutanixLogin;
  /** @default - none */
  readonly prismElements?: readonly PrismElementLogin[];
}

export interface NutanixCredentialsFileProps extends RevisionOptions {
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
    const logins = file ? fromFile(this, file.path) : fromValues(this, props);
    mapLogins(logins.declared, (login) => checkNormalized(this, logins.origin, login));
    this.#source = { owner: this, revision, revisionKey, ...logins };
  }

  /** @internal */
  public _source(): CredentialSource {
    return this.#source;
  }
}

type Logins = Pick<CredentialSource, "origin" | "declared" | "accounts" | "checks">;

function fromValues(scope: Construct, { prismCentral, prismElements }: Account): Logins {
  if (!prismCentral && !prismElements?.length) {
    throw constructError(scope, "has no login. Give prismCentral, or at least one entry in prismElements.");
  }
  const checks: PlanCheck[] = [];
  const accounts = mapLogins([{ prismCentral, prismElements }], (login, [, , , kind, index]) => {
    const field = index === undefined ? kind : `${kind}[${index}]`;
    checks.push(...check(scope, `${field}.username`, login.username, NOT_EMPTY, ONE_LINE));
    checks.push(...check(scope, `${field}.password`, login.password, NOT_EMPTY, ONE_LINE));
    if (!Token.isUnresolved(login.password)) {
      Annotations.of(scope).addWarning(
        `${field}.password is a plain value, so it is in the synthesized JSON and in saved plans. ` +
          "Use a sensitive Terraform variable, or NutanixCredentials.fromFile.",
      );
    }
    return { ...login };
  });
  prismElements?.forEach(({ name }, index) => check(scope, `prismElements[${index}].name`, name, NOT_EMPTY));
  return { origin: scope.node.path, declared: accounts, accounts, checks };
}

function fromFile(scope: Construct, location?: string): Logins {
  if (location === "" || Token.isUnresolved(location)) {
    throw constructError(scope, "path is empty or a token. The file is checked at synth, so give a plain path.");
  }
  const file = within(scope, () => readCredentialsFile(location));
  const text = Fn.sensitive(Fn.file(quoted(file.path)));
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
