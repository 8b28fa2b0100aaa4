export const RBAC_GROUP = "rbac.authorization.k8s.io";

/** The form of a namespace's name, and of each dotted part of other names. */
export const DNS_LABEL = /^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/;
export const MAX_LABEL_LENGTH = 63;
