import { dependable, IAspect, ITerraformDependable, TerraformResource, TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { IClusterConnection } from "../connection/connection";
import { addAspect } from "../core/aspects";
import { constructError } from "../core/errors";
import { perStack } from "../core/per-stack";

type KubernetesObject = TerraformResource & { readonly metadataInput?: { name?: string; namespace?: string } };

/** Orders objects after the stack's own namespaces, even when they name them with a plain string. */
class Placement implements IAspect {
  public readonly objects = new Set<IConstruct>();
  public readonly owners = new Map<string, IConstruct>();
  private namespaces?: Map<string | undefined, KubernetesObject[]>;

  constructor(private readonly stack: TerraformStack) {
    addAspect(stack, this);
  }

  public visit(construct: IConstruct): void {
    if (!this.objects.has(construct)) return;
    const object = construct as KubernetesObject;
    const name = object.metadataInput?.namespace;
    if (!name) return;
    this.namespaces ??= this.findNamespaces();
    const sameCluster = ({ provider }: KubernetesObject): boolean => !provider || provider === object.provider;
    addDependencies(object, this.namespaces.get(name)?.filter(sameCluster));
  }

  private findNamespaces(): Map<string | undefined, KubernetesObject[]> {
    const byName = new Map<string | undefined, KubernetesObject[]>();
    for (const resource of this.stack.node.findAll().filter(TerraformResource.isTerraformResource)) {
      if (!/^kubernetes_namespace(_v1)?$/.test(resource.terraformResourceType)) continue;
      const name = (resource as KubernetesObject).metadataInput?.name;
      byName.set(name, [...(byName.get(name) ?? []), resource]);
    }
    return byName;
  }
}

export function addDependencies(resource: TerraformResource, dependencies: ITerraformDependable[] = []): void {
  if (dependencies.length > 0) resource.dependsOn = [...(resource.dependsOn ?? []), ...dependencies.map(dependable)];
}

/** Makes `object` wait for its namespace, and refuses it if another construct already makes one of that name. */
export function place<T extends KubernetesObject>(owner: IConstruct, object: T, remedy = "Set another `name`."): T {
  const { objects, owners } = perStack(owner, "placement", (stack) => new Placement(stack));
  const { name, namespace } = object.metadataInput ?? {};
  const description = `${object.terraformResourceType} "${namespace ? `${namespace}/` : ""}${name}"`;
  const key = `${object.provider?.node.path} ${description}`;
  const rival = owners.get(key);
  if (rival) throw constructError(owner, `${rival.node.path} already makes the ${description}. ${remedy}`);
  owners.set(key, owner);
  objects.add(object);
  return object;
}

/** A provider serves only its own stack. */
export function checkConnection(scope: IConstruct, prop: string, connection: IClusterConnection): void {
  if (!connection?.kubernetes) {
    throw constructError(
      scope,
      `${prop} must come from \`cluster.connect()\` or \`ClusterConnection.fromKubeconfig\`.`,
    );
  }
  if (TerraformStack.of(connection) !== TerraformStack.of(scope)) {
    throw constructError(
      scope,
      `${prop} ${connection.node.path} belongs to another stack. Make one in this stack, as \`cluster.connect(this)\` does.`,
    );
  }
}
