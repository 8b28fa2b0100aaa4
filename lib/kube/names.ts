import type { Check } from "../rules/checks";

export const RBAC_GROUP = "rbac.authorization.k8s.io";

/** The form of a namespace's name, and of each dotted part of other names. */
export const DNS_LABEL = /^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/;
export const MAX_LABEL_LENGTH = 63;

function dnsNameProblem(maxLength: number, dots: "" | ", dots"): Check<string> {
  return (name) => {
    const labels = dots ? name.split(".") : [name];
    if (name.length <= maxLength && labels.every((label) => DNS_LABEL.test(label))) return undefined;
    return (
      `is ${JSON.stringify(name)}: use up to ${maxLength} lower-case letters, digits${dots} and hyphens, ` +
      "with a letter or digit at each end"
    );
  };
}

/** For the name of a namespace. */
export const dnsLabelProblem = dnsNameProblem(MAX_LABEL_LENGTH, "");
/** For the name of most other objects, such as a Secret. */
export const objectNameProblem = dnsNameProblem(253, ", dots");
/** For an object's name from which longer names are made, or which goes in a label. */
export const shortNameProblem = dnsNameProblem(MAX_LABEL_LENGTH, ", dots");
