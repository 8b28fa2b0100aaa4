/**
 * Each point on which OVH's documentation is silent or inconsistent, with every value that the emulator can play.
 * The first value is the default. Where a source has settled a point, that value comes first: see docs/assumptions.md.
 *
 * These assumptions have no switch: a client certificate stays valid until its CA is replaced; the CA changes only in a
 * reset; a rotation keeps the id, the address and the pools; and the `/` of an IP range in a path is encoded.
 */
export const behaviourSwitches = {
  /** Whether the OAuth2 client may also identify itself in form fields, or only with HTTP Basic. */
  oauthClientAuthentication: ["basicOrForm", "basic"],
  /** How far a signed call's timestamp may be from the server's clock. */
  timestampToleranceSeconds: [180, 30],
  /** The answer to an unknown or expired Bearer token. */
  badTokenStatus: [401, 403],
  /** The answer to invalid input. */
  badInputStatus: [400, 412, 422],
  /** The answer to an unknown project id. */
  unknownProjectStatus: [404, 403],
  /** The answer to a change that the status of the cluster or pool does not allow. */
  busyStatus: [400, 409, 422],
  /** Whether a 429 carries `Retry-After`. */
  retryAfterHeader: [false, true],
  /** Whether errors look like `{class, message}` or `{errorCode, httpCode, message}`. */
  errorShape: ["class", "errorCode"],
  /** The body of a reply that has no content. */
  voidReply: ["null", "empty"],

  /** Whether the status leaves READY before a change is answered, or half a second later. */
  statusChange: ["immediate", "late"],
  /** The status of a cluster being created. */
  creationStatus: ["INSTALLING", "UNKNOWN"],
  /** The status during an upgrade, a restart, or a change of OIDC, customization or network. */
  changeStatus: ["REDEPLOYING", "UPDATING", "INSTALLING"],
  /** Whether a deleted cluster gives 404, or can still be read with the status DELETED. */
  deletedCluster: ["notFound", "readable"],
  /** Whether the dashboard's rule for cluster names is enforced. */
  clusterNames: ["any", "checked"],
  /** Whether a new cluster has the `kubeProxyMode` that was asked for, or the other one. */
  createdKubeProxyMode: ["asked", "other"],
  /** Whether a version reads `1.34.1` or `1.34.1-2`. */
  versionSuffix: [false, true],
  /** What `nextUpgradeVersions` holds on the latest version. */
  noUpgradeVersions: ["empty", "null"],
  /** Whether a NEXT_MINOR upgrade is accepted under the policy NEVER_UPDATE. */
  nextMinorUnderNeverUpdate: ["refused", "accepted"],
  /** Whether the oldest version can still be asked for, in a creation or a wipe. It keeps running either way. */
  oldestVersion: ["offered", "withdrawn"],
  /** Whether `PUT /customization` keeps the sections that it does not name. A named one is replaced whole. */
  customizationUpdate: ["merges", "replaces"],
  /** Whether unset kube-proxy settings read as `{iptables: {}, ipvs: {}}` or as null. */
  unsetKubeProxy: ["empty", "null"],
  /** How the duration `PT0S` reads back. */
  zeroDuration: ["P0D", "PT0S"],
  /** Whether a duration such as `PT120S` reads back as it was sent, or as `PT2M`. */
  wholeMinutes: ["asSent", "respelled"],

  /** Whether each fetch of the kubeconfig has its own client certificate. */
  clientCertificate: ["fresh", "reused"],
  /** Whether the kubeconfig can be fetched before the cluster is first READY. */
  kubeconfigWhileInstalling: ["refused", "served"],
  /** What a fetch of the kubeconfig gives in the middle of either reset. */
  kubeconfigDuringReset: ["oldCa", "newCa", "error"],
  /** The status during a rotation. */
  kubeconfigResetStatus: ["REDEPLOYING", "RESETTING", "UPDATING"],
  /** Whether the cluster is READY again before its nodes are reinstalled. */
  readyBeforeNodes: [false, true],
  /** Whether service-account tokens outlive a rotation. */
  serviceAccountKeyAfterKubeconfigReset: ["kept", "new"],
  /** Whether OIDC and IP restrictions outlive a rotation. */
  accessAfterKubeconfigReset: ["kept", "lost"],

  /** The status during a wipe. */
  fullResetStatus: ["REDEPLOYING", "RESETTING"],
  /** The CA after a wipe. */
  caAfterFullReset: ["new", "kept"],
  /** The API server's address after a wipe. */
  urlAfterFullReset: ["kept", "new"],
  /** The cluster's name after a wipe that gives none. */
  nameAfterFullReset: ["kept", "lost"],
  /** The proxy mode, customization and IP allocation after a wipe that does not give them. */
  settingsAfterFullReset: ["lost", "kept"],
  /** OIDC after a wipe. */
  oidcAfterFullReset: ["lost", "kept"],
  /** Log subscriptions after a wipe. */
  logSubscriptionsAfterFullReset: ["lost", "kept"],
  /** Whether a wipe of a standard cluster that names no private network is refused, or keeps the network. */
  standardResetWithoutNetwork: ["refused", "keepsNetwork"],
  /** Whether `workerNodesPolicy: "delete"` removes the pools, or leaves them with no nodes. */
  poolsAfterDelete: ["removed", "emptied"],
  /** Whether pools keep their ids under `workerNodesPolicy: "reinstall"`. */
  poolIdsAfterReinstall: ["kept", "new"],

  /** Whether pools can be written while the cluster is in a transitional status. */
  poolWritesWhileBusy: ["accepted", "refused"],
  /** Which writes a pool refuses while it is itself in a transitional status. */
  busyPoolRefuses: ["deletion", "everything", "nothing"],
  /** Whether two pools of a cluster may share a name. */
  duplicatePoolNames: ["refused", "accepted"],
  /** Whether a pool's name may start with a digit. */
  poolNameLeadingDigit: ["accepted", "refused"],
  /** What creating a pool with `desiredNodes` outside its bounds does. */
  desiredNodesOutOfBounds: ["refused", "clamped"],
  /** Whether updating a pool without `desiredNodes` keeps its size, or goes back to the default. */
  omittedDesiredNodes: ["kept", "default"],

  /** What reading OIDC gives when none is set. */
  missingOidc: ["emptyFields", "null", "notFound"],
  /** Whether `PUT /openIdConnect` clears or keeps the optional fields that it does not name. */
  oidcUpdate: ["replaces", "merges"],
  /** Whether changing IP restrictions takes the cluster out of READY. */
  ipRestrictionChange: ["immediate", "redeploys"],
  /** Whether a bare address among IP restrictions reads back with `/32`. */
  bareAddress: ["suffixed", "kept"],
  /** Whether a new log subscription is listed at once, or when its operation is done. */
  logSubscriptionListed: ["atOnce", "whenDone"],
} as const;

/** One value for each of the `behaviourSwitches`. */
export type Behaviour = {
  -readonly [Name in keyof typeof behaviourSwitches]: (typeof behaviourSwitches)[Name][number];
};

/** The first value of each switch. */
export const defaultBehaviour = Object.freeze(
  Object.fromEntries(Object.entries(behaviourSwitches).map(([name, values]) => [name, values[0]])) as Behaviour,
);

/** Applies `changes` to `behaviour`, all or none. */
export function changeBehaviour(behaviour: Behaviour, changes: Partial<Behaviour>): void {
  for (const [name, value] of Object.entries(changes)) {
    if (!Object.hasOwn(behaviourSwitches, name)) {
      throw new Error(`Unknown switch "${name}". Choose among ${Object.keys(behaviourSwitches).join(", ")}.`);
    }
    const values: readonly unknown[] = behaviourSwitches[name as keyof Behaviour];
    if (!values.includes(value)) {
      throw new Error(`The switch ${name} cannot be ${JSON.stringify(value)}. Choose from ${JSON.stringify(values)}.`);
    }
  }
  Object.assign(behaviour, changes);
}
