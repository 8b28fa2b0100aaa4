import { IAspect, TerraformProvider, TerraformResource, TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { addAspect } from "../../core/aspects";
import { addDependencies } from "../../core/dependencies";
import { perStack } from "../../core/per-stack";
import { Namespaces } from "../namespaces";
import { NAMESPACE } from "./kinds";
import { identify, ManifestObject } from "./objects";

interface Claim {
  readonly owner: IConstruct;
  readonly source: string;
  readonly isShared: boolean;
}

/** What the `Manifests` of a stack put in one cluster, and which of their releases must wait for which. */
export class Order implements IAspect {
  public static of(scope: IConstruct, cluster: TerraformProvider): Order {
    const orders = perStack(scope, "manifests-order", () => new Map<TerraformProvider, Order>());
    const order = orders.get(cluster) ?? new Order(TerraformStack.of(scope), cluster);
    orders.set(cluster, order);
    return order;
  }

  private readonly claims = new Map<string, Claim>();
  private readonly definers = new Map<string, TerraformResource[]>();
  private readonly firstMakers = new Map<string, TerraformResource>();
  private readonly contents = new Map<IConstruct, ManifestObject[]>();

  private constructor(
    private readonly stack: TerraformStack,
    private readonly cluster: TerraformProvider,
  ) {
    addAspect(stack, this);
  }

  /** Refuses an object that is already declared. Several constructs may share a namespace that none of them deletes. */
  public claim(owner: IConstruct, object: ManifestObject, isShared: boolean): void {
    const rival = this.claims.get(identify(object));
    if (rival && !(rival.isShared && isShared && rival.owner !== owner)) {
      const where = rival.owner === owner ? rival.source : `${rival.owner.node.path} (${rival.source})`;
      throw new Error(`${object.source}: ${identify(object)} is also in ${where}. Keep only one.`);
    }
    this.claims.set(identify(object), { owner, source: object.source, isShared });
  }

  /** A custom resource waits for `operator` too, since that may hold its webhook, and must outlive it for finalizers. */
  public addDefinitions(release: TerraformResource, objects: ManifestObject[], operator?: TerraformResource): void {
    for (const { type, name, defines } of objects) {
      if (defines) this.definers.set(defines, operator ? [release, operator] : [release]);
      if (type !== NAMESPACE) continue;
      // Two releases that both found a namespace missing would both try to create it.
      const first = this.firstMakers.get(name);
      if (first) addDependencies(release, [first]);
      else this.firstMakers.set(name, release);
      Namespaces.of(this.stack).add(name, { resource: release, provider: this.cluster });
    }
  }

  public addObjects(release: TerraformResource, objects: ManifestObject[]): void {
    this.contents.set(release, objects);
  }

  public visit(construct: IConstruct): void {
    const needed = (this.contents.get(construct) ?? []).flatMap(({ type, namespace }) => [
      ...(this.definers.get(type) ?? []),
      ...(namespace ? Namespaces.of(this.stack).makersOf(namespace, this.cluster) : []),
    ]);
    addDependencies(construct as TerraformResource, [...new Set(needed)]);
  }
}
