import { TerraformElement, TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { constructError } from "./errors";

const ADDRESS_PATH = Symbol.for("cdktf-kubecreds/address-path");
type Pinnable = IConstruct & { [ADDRESS_PATH]?: string };

/** From now on, `construct` and all inside it are named as if it stood at `path` below its stack. */
export function pinPath(construct: Pinnable, path: string): void {
  construct[ADDRESS_PATH] = path;
}

/** With `childId`, the name that a child of that id has, or would have. */
export function terraformNameOf(construct: IConstruct, childId?: string): string {
  const name = logicalIdOf(construct, childId);
  checkTerraformName(construct, name);
  return name;
}

/** Refuses a name that `terraform init` would, while the construct at fault is still known. */
export function checkTerraformName(construct: IConstruct, name = logicalIdOf(construct)): void {
  if (/^[A-Za-z_]/.test(name)) return;
  const outermost = construct.node.scopes
    .slice(TerraformStack.of(construct).node.scopes.length)
    .find(({ node }) => node.id !== "Default");
  throw constructError(
    outermost ?? construct,
    `this id gives the Terraform name "${name}", but a name must start with a letter or "_". Change the id.`,
  );
}

function logicalIdOf(construct: IConstruct, childId?: string): string {
  const stack = TerraformStack.of(construct);
  const scopes: Pinnable[] = construct.node.scopes;
  const pinned = scopes.findLastIndex((scope) => scope[ADDRESS_PATH]);
  const path = scopes[pinned]?.[ADDRESS_PATH];
  if (!path && childId === undefined) return stack.getLogicalId(construct.node);

  // cdktf names constructs only, so give it a detached tree with that path.
  const below = scopes.slice(path ? pinned + 1 : stack.node.scopes.length).map(({ node }) => node.id);
  const ids = [...(path?.split("/") ?? []), ...below, ...(childId === undefined ? [] : [childId])];
  const standIn = ids.reduce((scope, id) => new Construct(scope, id), undefined as unknown as Construct);
  return stack.getLogicalId(standIn.node);
}

/** Call it before anything refers to `element`. */
export function named<T extends TerraformElement>(element: T): T {
  element.overrideLogicalId(terraformNameOf(element));
  return element;
}
