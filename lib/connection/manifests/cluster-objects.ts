import { IAspect, TerraformElement, TerraformProvider, TerraformResource, TerraformStack, Token } from "cdktf";
import { IConstruct } from "constructs";
import { addAspect } from "../../core/synthesis";
import { addDependencies, DependencyGraph } from "../../core/dependencies";
import { literal, withTokensAs } from "../../core/literal";
import { perStack } from "../../core/per-stack";
import { MANIFESTS_TYPE } from "../../kube/manifests-state";
import { NAMESPACE } from "../../kube/object-id";
import { IClusterConnection } from "../connection";
import { Namespaces } from "../namespaces";
import { ObjectSet } from "./object-set";
import { ManifestObject, mergeNamespaces } from "./objects";
import { isManifestsProvider, manifestsProviderOf } from "./provider";

/** What one `Manifests` puts in the cluster. */
export interface Member {
  readonly construct: IConstruct;
  readonly definitions: ObjectSet;
  readonly objects: ObjectSet;
  readonly deletesNamespaces: boolean;
  readonly helmNamespace: string;
  readonly helmSuffix: string;
}

interface Claim {
  readonly member: Member;
  readonly object: ManifestObject;
}

/** What all the `Manifests` of a stack put in one cluster, and which of their resources must wait for which. */
export class ClusterObjects implements IAspect {
  public static of(connection: IClusterConnection): ClusterObjects {
    const clusters = perStack(connection, "cluster-objects", () => new Map<TerraformProvider, ClusterObjects>());
    const cluster =
      clusters.get(connection.kubernetes) ?? new ClusterObjects(TerraformStack.of(connection), connection);
    clusters.set(connection.kubernetes, cluster);
    return cluster;
  }

  private readonly members = new Map<IConstruct, Member>();
  private readonly claims = new Map<string, Claim[]>();
  private readonly definers = new Map<string, Member>();
  private graph?: DependencyGraph;

  private constructor(
    private readonly stack: TerraformStack,
    private readonly connection: IClusterConnection,
  ) {
    addAspect(stack, this);
    manifestsProviderOf(connection).declarations = () => this.declarations();
  }

  public add(member: Member): void {
    for (const object of [...member.definitions.objects.values(), ...member.objects.objects.values()]) {
      this.claim({ member, object });
      if (object.defines) this.definers.set(object.defines, member);
      if (object.type !== NAMESPACE) continue;
      const maker = { resource: member.definitions.resource, provider: this.connection.kubernetes };
      Namespaces.of(this.stack).add(object.name, maker);
    }
    this.members.set(member.construct, member);
  }

  public visit(construct: IConstruct): void {
    const member = this.members.get(construct);
    if (!member) return;
    const objects = [...member.objects.objects.values()];
    const namespaces = new Set(objects.flatMap(({ namespace }) => namespace ?? []));
    const definers = new Set(objects.flatMap(({ type }) => this.definers.get(type) ?? []));
    const needed = new Set([
      member.definitions.resource,
      ...[...namespaces].flatMap((name) => Namespaces.of(this.stack).makersOf(name, this.connection.kubernetes)),
      ...[...definers].map(({ definitions }) => definitions.resource),
    ]);
    const { resource } = member.objects;
    addDependencies(resource, [...needed]);

    // The operator may hold a custom resource's webhook, and must outlive it for finalizers. Two can need each other.
    for (const { objects: operator } of [...definers].filter((definer) => definer !== member)) {
      this.graph ??= new DependencyGraph(this.stack);
      const closesCycle = this.graph.leadsTo(operator.resource.fqn, (element) => element === resource);
      if (!closesCycle) addDependencies(resource, [operator.resource]);
    }
  }

  /** Refuses an object that is already declared. Several constructs may share a namespace that none of them deletes. */
  private claim(claim: Claim): void {
    const { member, object } = claim;
    const earlier = this.claims.get(object.id) ?? [];
    const mayShare = ({ member: other }: Claim): boolean =>
      object.type === NAMESPACE && other !== member && !other.deletesNamespaces && !member.deletesNamespaces;
    const rival = earlier.find((other) => !mayShare(other));
    if (rival) {
      const { source } = rival.object;
      const where = rival.member === member ? source : `${rival.member.construct.node.path} (${source})`;
      throw new Error(`${object.source}: ${object.id} is also in ${where}. Keep only one.`);
    }
    const claims = [...earlier, claim];
    this.claims.set(object.id, claims);
    if (claims.length === 1) return;
    // They apply it under one field manager, so each would remove the labels that only the other sets.
    const merged = mergeNamespaces(claims.map((sharer) => sharer.object));
    for (const sharer of claims)
      sharer.member.definitions.replace({ ...merged, source: sharer.object.source }, claims.length);
  }

  private declarations(): object[] {
    let graph: DependencyGraph | undefined;
    const listedId = ({ id, hasTokens }: ManifestObject): string => {
      if (!hasTokens || !Token.isUnresolved(id)) return literal(id);
      graph ??= new DependencyGraph(this.stack);
      // The provider cannot depend on its own resources.
      const isCircular = graph.leadsTo(id, isManifestsOrItsProvider);
      return literal(isCircular ? withTokensAs("*", id) : id);
    };
    const declarationOf = ({ name, objects }: ObjectSet): object => ({
      name,
      objects: [...objects.values()].map(listedId),
      sources: Object.fromEntries([...objects].map(([key, { source }]) => [key, literal(source)])),
    });
    return [...this.members.values()].flatMap(({ definitions, objects, helmNamespace, helmSuffix }) => [
      declarationOf(definitions),
      { ...declarationOf(objects), helm_namespace: helmNamespace, helm_suffix: helmSuffix },
    ]);
  }
}

/** The search must stop at such a provider, since reading its configuration would start the search again. */
function isManifestsOrItsProvider(element: TerraformElement): boolean {
  return (element as TerraformResource).terraformResourceType === MANIFESTS_TYPE || isManifestsProvider(element);
}
