import { Annotations, IAspect, TerraformStack, Token } from "cdktf";
import { IConstruct } from "constructs";
import { clusterKey } from "../connection/cluster-key";
import { IClusterConnection } from "../connection/connection";
import { addAspect } from "../core/synthesis";
import { perApp, perStack } from "../core/per-stack";
import { ESCALATIONS } from "../kube/rbac";
import { allows, includes, Rights } from "./private/rights";
import type { ServiceAccountToken } from "./service-account-token";

/** Someone with rights in a cluster. */
export interface Holder {
  readonly owner: IConstruct;
  readonly connection: IClusterConnection;
  /** Read at synth, as `allow` may add to them until then. */
  readonly rights: Rights;
}

/** A namespace from which a holder's token can be had. */
export interface TokenPlace {
  readonly connection: IClusterConnection;
  readonly namespace: string;
  /** The account's name, if it lives here. */
  readonly account?: string;
  /** The Secret that holds the token, if one does. A random name is left out. */
  readonly secret?: { readonly name?: string };
}

type StoredToken = TokenPlace & { readonly holder: Holder };

const TOKENS_SHOWN = 3;

class TokenExposure implements IAspect {
  public readonly holders = new Map<IConstruct, Holder>();

  constructor(stack: TerraformStack) {
    addAspect(stack, this);
  }

  public visit(construct: IConstruct): void {
    const reader = this.holders.get(construct);
    if (!reader) return;
    // An app may be synthesized more than once.
    this.holders.delete(construct);
    const exposed = tokensIn(reader.connection).flatMap((token) => {
      const escalation = token.holder !== reader && escalationTo(token, reader.rights);
      if (!escalation || hasAllRightsOf(reader, token.holder)) return [];
      const namespace = Token.isUnresolved(token.namespace) ? "its namespace" : `the namespace "${token.namespace}"`;
      return [`${token.holder.owner.node.path.replace(/\/Default$/, "")} (it may ${escalation} in ${namespace})`];
    });
    if (exposed.length === 0) return;
    const rest = exposed.length > TOKENS_SHOWN ? ` and ${exposed.length - TOKENS_SHOWN} more` : "";
    Annotations.of(construct).addWarning(
      `Whoever has this access can get more rights with the token of ${exposed.slice(0, TOKENS_SHOWN).join(", ")}${rest}. ` +
        "Grant less here, or keep each such token in a namespace out of its reach, as `serviceAccountNamespace` does.",
    );
  }
}

/** Has synth warn if `reader` can get at the token of someone who has rights that it lacks. */
export function warnOfExposedTokens(reader: Holder): void {
  perStack(reader.owner, "token-exposure", (stack) => new TokenExposure(stack)).holders.set(reader.owner, reader);
}

export function noteAccount(holder: Holder, { serviceAccount, namespace, expiresAt }: ServiceAccountToken): void {
  const account = serviceAccount.metadataInput?.name;
  noteToken(holder, { connection: holder.connection, namespace, account, secret: expiresAt ? undefined : {} });
}

export function noteToken(holder: Holder, place: TokenPlace): void {
  tokensIn(place.connection).push({ ...place, holder });
}

function tokensIn(connection: IClusterConnection): StoredToken[] {
  const byCluster = perApp(connection, "tokens", () => new Map<string, StoredToken[]>());
  const tokens = byCluster.get(clusterKey(connection)) ?? [];
  byCluster.set(clusterKey(connection), tokens);
  return tokens;
}

/** How someone with `rights` could get the token, in words that follow "it may". */
function escalationTo({ namespace, account, secret }: TokenPlace, rights: Rights): string | undefined {
  if (rights.namespaces && !rights.namespaces.includes(namespace)) return undefined;
  const escalation = ESCALATIONS.find(({ actions, isClusterWide, reaches }) => {
    const targetExists = reaches && { secret, account, namespace }[reaches];
    const lacksClusterWideRights = isClusterWide && rights.namespaces;
    if (!targetExists || lacksClusterWideRights) return false;
    const name = reaches === "secret" ? secret?.name : account;
    return actions.some((action) => allows(rights, reaches === "namespace" ? action : { ...action, name }, namespace));
  });
  return escalation?.mayDo;
}

function hasAllRightsOf(reader: Holder, other: Holder): boolean {
  return clusterKey(reader.connection) === clusterKey(other.connection) && includes(reader.rights, other.rights);
}
