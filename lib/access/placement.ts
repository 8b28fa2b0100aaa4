import { IAspect, TerraformResource, TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { Namespaces } from "../connection/namespaces";
import { addAspect } from "../core/synthesis";
import { addDependencies } from "../core/dependencies";
import { constructError } from "../core/errors";
import { checkTerraformName } from "../core/naming";
import { perStack } from "../core/per-stack";

type KubernetesObject = TerraformResource & { readonly metadataInput?: { name?: string; namespace?: string } };

/** Orders objects after the stack's own namespaces, even when they name them with a plain string. */
class Placement implements IAspect {
  public readonly objects = new Set<IConstruct>();
  public readonly owners = new Map<string, IConstruct>();

  constructor(private readonly stack: TerraformStack) {
    addAspect(stack, this);
  }

  public visit(construct: IConstruct): void {
    if (!this.objects.has(construct)) return;
    const object = construct as KubernetesObject;
    const name = object.metadataInput?.namespace;
    if (name) addDependencies(object, Namespaces.of(this.stack).makersOf(name, object.provider));
  }
}

/** Makes `object` wait for its namespace, and refuses it if another construct already makes one of that name. */
export function place<T extends KubernetesObject>(owner: IConstruct, object: T, remedy = "Set another `name`."): T {
  const { objects, owners } = perStack(owner, "placement", (stack) => new Placement(stack));
  checkTerraformName(object);
  const { name, namespace } = object.metadataInput ?? {};
  const description = `${object.terraformResourceType} "${namespace ? `${namespace}/` : ""}${name}"`;
  const key = `${object.provider?.node.path} ${description}`;
  const other = owners.get(key);
  if (other) throw constructError(owner, `${other.node.path} already makes the ${description}. ${remedy}`);
  owners.set(key, owner);
  objects.add(object);
  return object;
}
