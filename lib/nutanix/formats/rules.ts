/** What a text must look like. Patterns mean the same to JavaScript and to Terraform, so they hold at synth and at plan. */
export interface Rule {
  readonly pattern: RegExp;
  /** Follows the field's name. It never quotes the value: a misplaced password could be in any field. */
  readonly problem: string;
}

export const NOT_EMPTY: Rule = { pattern: /[\s\S]/, problem: "is empty" };

export const ONE_LINE: Rule = {
  pattern: /^[^\r\n]*$/,
  problem: "holds a line break, which would become part of the login. Remove it, at the end of the value too",
};

export const NO_COLON: Rule = {
  pattern: /^[^:]*$/,
  problem: "holds a colon, which would shift the fields of endpoint:port:user:password",
};

export const HOST: Rule[] = [
  NOT_EMPTY,
  { pattern: /^[^/]*$/, problem: "has a scheme or a path. Give the host name or IPv4 address alone" },
  { ...NO_COLON, problem: `${NO_COLON.problem}. Give the port as \`port\`, and a host name for an IPv6 address` },
  { pattern: /^[\w.:/-]*$/, problem: "is no host name or IPv4 address" },
];

export const PORT: Rule = {
  pattern: /^([1-9]\d{0,3}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d{2}|655[0-2]\d|6553[0-5])$/,
  problem: "must be a whole number from 1 to 65535",
};

export const NAMESPACE_NAME: Rule = {
  pattern: /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/,
  problem: "must be 1 to 63 lower-case letters, digits and inner hyphens",
};

export const OBJECT_NAME: Rule = {
  pattern: /^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/,
  problem: "must be 1 to 253 lower-case letters, digits, and inner hyphens and dots",
};
