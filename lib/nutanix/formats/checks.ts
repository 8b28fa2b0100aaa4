// None of these quotes the value, since a misplaced password could be in any field.
import { PatternCheck, patternCheck } from "../../rules/checks";

export const notEmpty = patternCheck(/[\s\S]/, "is empty");

export const oneLine = patternCheck(
  /^[^\r\n]*$/,
  "holds a line break, which would become part of the login. Remove it, at the end of the value too",
);

/** For a value that the driver reads from a text in which colons separate the `fields`. */
export function noColon(fields: string, advice = ""): PatternCheck {
  return patternCheck(/^[^:]*$/, `holds a colon, which would shift the fields of ${fields}${advice}`);
}

/** `colonCheck` is from `noColon`. */
export function hostChecks(colonCheck: PatternCheck): PatternCheck[] {
  return [
    notEmpty,
    patternCheck(/^[^/]*$/, "has a scheme or a path. Give the host name or IPv4 address alone"),
    colonCheck,
    patternCheck(/^[\w.:/-]*$/, "is no host name or IPv4 address"),
  ];
}

export const portNumber = patternCheck(
  /^([1-9]\d{0,3}|[1-5]\d{4}|6[0-4]\d{3}|65[0-4]\d{2}|655[0-2]\d|6553[0-5])$/,
  "must be a whole number from 1 to 65535",
);
