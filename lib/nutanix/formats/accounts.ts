/** A user name and its password. */
export interface NutanixLogin {
  /** A value, or a token such as a Terraform variable's `stringValue`. */
  readonly username: string;
  /** Give a sensitive variable's `stringValue`: a plain value ends up in the synthesized JSON. */
  readonly password: string;
}

/** The login of one Prism Element cluster. */
export interface PrismElementLogin extends NutanixLogin {
  /** The cluster's name in Prism Central. */
  readonly name: string;
}

/** The login of a Nutanix Files server's REST API. */
export interface FileServerLogin extends NutanixLogin {
  /** The file server's host name or IPv4 address, with no port. */
  readonly host: string;
}

/** One entry of a Nutanix credentials list. Consumers read only the first. */
export interface Account {
  readonly prismCentral?: NutanixLogin;
  readonly prismElements?: readonly PrismElementLogin[];
  /** These two are for the CSI driver alone, and never come from a credentials file. */
  readonly apiKey?: string;
  readonly fileServer?: FileServerLogin;
}

/** The same accounts with each login swapped. `path` leads to the login in a credentials file. */
export function mapLogins(
  accounts: readonly Account[],
  swap: (login: NutanixLogin, path: (string | number)[]) => NutanixLogin,
): Account[] {
  return accounts.map(({ prismCentral, prismElements, ...others }, index) => {
    const path = ["credentials", index, "data"];
    return {
      ...others,
      prismCentral: prismCentral && swap(prismCentral, [...path, "prismCentral"]),
      prismElements: prismElements?.map((element, position) => ({
        ...swap(element, [...path, "prismElements", position]),
        name: element.name,
      })),
    };
  });
}

/** The same accounts with nothing secret left in them. */
export function withoutLogins(accounts: readonly Account[]): Account[] {
  const blank = { username: "", password: "" };
  return mapLogins(accounts, () => blank).map(({ apiKey, fileServer, ...account }) => ({
    ...account,
    apiKey: apiKey && "",
    fileServer: fileServer && { ...fileServer, ...blank },
  }));
}

/** What OpenShift's components read from the `credentials` entry of their Secret, in ccoctl's key order. */
export function openShiftCredentials(accounts: readonly Account[]): unknown {
  return accounts.map(({ prismCentral, prismElements }) => ({
    type: "basic_auth",
    data: {
      prismCentral: { username: prismCentral?.username, password: prismCentral?.password },
      prismElements: prismElements?.map(({ username, password, name }) => ({ username, password, name })) ?? null,
    },
  }));
}

/** Where a Secret lives. */
export interface SecretReference {
  /** The Secret's namespace. */
  readonly namespace: string;
  /** The Secret's name. */
  readonly name: string;
}
