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
export interface ManifestsParts {
  readonly construct: IConstruct;
  readonly definitions: ObjectSet;
  readonly objects: ObjectSet;
  readonly deletesNamespaces: boolean;
  readonly helmNamespace: string;
  readonly helmSuffix: string;
}

interface DeclaredBy {
  readonly parts: ManifestsParts;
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

  private readonly partsByConstruct = new Map<IConstruct, ManifestsParts>();
  private readonly declaredById = new Map<string, DeclaredBy[]>();
  private readonly crdOwners = new Map<string, ManifestsParts>();
  private graph?: DependencyGraph;

  private constructor(
    private readonly stack: TerraformStack,
    private readonly connection: IClusterConnection,
  ) {
    addAspect(stack, this);
    const provider = manifestsProviderOf(connection);
    provider.declarations = () => this.declarations();
    provider.plainIds = () => [...this.declaredById.keys()].filter((id) => !Token.isUnresolved(id)).map(literal);
  }

  public add(parts: ManifestsParts): void {
    for (const object of [...parts.definitions.objects.values(), ...parts.objects.objects.values()]) {
      this.declare({ parts, object });
      if (object.defines) this.crdOwners.set(object.defines, parts);
      if (object.type !== NAMESPACE) continue;
      const maker = { resource: parts.definitions.resource, provider: this.connection.kubernetes };
      Namespaces.of(this.stack).add(object.name, maker);
    }
    this.partsByConstruct.set(parts.construct, parts);
  }

  public visit(construct: IConstruct): void {
    const parts = this.partsByConstruct.get(construct);
    if (!parts) return;
    const objects = [...parts.objects.objects.values()];
    const namespaces = new Set(objects.flatMap(({ namespace }) => namespace ?? []));
    const crdOwners = new Set(objects.flatMap(({ type }) => this.crdOwners.get(type) ?? []));
    const needed = new Set([
      parts.definitions.resource,
      ...[...namespaces].flatMap((name) => Namespaces.of(this.stack).makersOf(name, this.connection.kubernetes)),
      ...[...crdOwners].map(({ definitions }) => definitions.resource),
    ]);
    const { resource } = parts.objects;
    addDependencies(resource, [...needed]);

    // The operator may hold a custom resource's webhook, and must outlive it for finalizers. Two can need each other.
    for (const { objects: operator } of [...crdOwners].filter((owner) => owner !== parts)) {
      this.graph ??= new DependencyGraph(this.stack);
      const closesCycle = this.graph.leadsTo(operator.resource.fqn, (element) => element === resource);
      if (!closesCycle) addDependencies(resource, [operator.resource]);
    }
  }

  /** Refuses an object that is already declared. Several constructs may share a namespace that none of them deletes. */
  private declare(declared: DeclaredBy): void {
    const { parts, object } = declared;
    const earlier = this.declaredById.get(object.id) ?? [];
    const mayShare = ({ parts: other }: DeclaredBy): boolean =>
      object.type === NAMESPACE && other !== parts && !other.deletesNamespaces && !parts.deletesNamespaces;
    const duplicate = earlier.find((other) => !mayShare(other));
    if (duplicate) {
      const { source } = duplicate.object;
      const where = duplicate.parts === parts ? source : `${duplicate.parts.construct.node.path} (${source})`;
      throw new Error(`${object.source}: ${object.id} is also in ${where}. Keep only one.`);
    }
    const all = [...earlier, declared];
    this.declaredById.set(object.id, all);
    if (all.length === 1) return;
    // They apply it under one field manager, so each would remove the labels that only the other sets.
    const merged = mergeNamespaces(all.map((sharer) => sharer.object));
    for (const sharer of all) {
      sharer.parts.definitions.replace({ ...merged, source: sharer.object.source }, all.length);
    }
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
    return [...this.partsByConstruct.values()].flatMap(({ definitions, objects, helmNamespace, helmSuffix }) => [
      declarationOf(definitions),
      { ...declarationOf(objects), helm_namespace: helmNamespace, helm_suffix: helmSuffix },
    ]);
  }
}

/** The search must stop at such a provider, since reading its configuration would start the search again. */
function isManifestsOrItsProvider(element: TerraformElement): boolean {
  return (element as TerraformResource).terraformResourceType === MANIFESTS_TYPE || isManifestsProvider(element);
}
