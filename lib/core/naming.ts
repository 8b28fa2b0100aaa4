import { TerraformElement, TerraformStack } from "cdktf";
import { Construct, IConstruct, Node } from "constructs";
import { constructError } from "./errors";

/** What `addressPath` gave. It names only what passes through `named`, as it did in the releases that users have run. */
const ADDRESS_PATH = Symbol.for("cdktf-kubecreds/address-path");
/** What `Addresses.keep` gave: the former path of each of a scope's children, by the child's id. */
const FORMER_PATHS = Symbol.for("cdktf-kubecreds/former-paths");
type Pinnable = IConstruct & { [ADDRESS_PATH]?: string; [FORMER_PATHS]?: Map<string, string> };

/** From now on, `construct` and the `named` elements inside it are named as if it stood at `path` below its stack. */
export function pinPath(construct: Pinnable, path: string): void {
  construct[ADDRESS_PATH] = path;
}

/** The former paths of the children of `scope`, by their ids. Names are derived from these instead of the real paths. */
export function formerPathsIn(scope: Pinnable): Map<string, string> {
  return (scope[FORMER_PATHS] ??= new Map());
}

/** The ids from below the stack down to `construct`, as they were before any rename that `Addresses.keep` declares. */
export function keptIdsOf(construct: IConstruct): string[] {
  return idsOf(construct, formerPathOf);
}

/** The construct's own id before any such rename, for a name that defaults to it. */
export function keptIdOf(construct: IConstruct): string {
  return formerPathOf(construct)?.split("/").at(-1) || construct.node.id;
}

/** Whether `construct`, or one above it in its stack, has a former path. */
export function isRenamed(construct: IConstruct): boolean {
  return scopesBelowStack(construct).some((scope) => formerPathOf(scope) !== undefined);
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
  const outermost = scopesBelowStack(construct).find(({ node }) => node.id !== "Default");
  throw constructError(
    outermost ?? construct,
    `this id gives the Terraform name "${name}", but a name must start with a letter or "_". Change the id.`,
  );
}

/** Names `element` by the `addressPath` above it, if there is one. Call it before anything refers to `element`. */
export function named<T extends TerraformElement>(element: T): T {
  element.overrideLogicalId(terraformNameOf(element));
  return element;
}

/** cdktf derives names from constructs only, so this gives it one that has these ids and belongs to no app. */
export function detachedNode(ids: string[]): Node {
  return ids.reduce((scope, id) => new Construct(scope, id), undefined as unknown as Construct).node;
}

function logicalIdOf(construct: IConstruct, childId?: string): string {
  const stack = TerraformStack.of(construct);
  const hasAddressPath = scopesBelowStack(construct).some((scope) => scope[ADDRESS_PATH]);
  if (!hasAddressPath && childId === undefined) return stack.getLogicalId(construct.node);

  const ids = idsOf(construct, (scope) => scope[ADDRESS_PATH] ?? formerPathOf(scope));
  return stack.getLogicalId(detachedNode(childId === undefined ? ids : [...ids, childId]));
}

/** The innermost scope for which `pathOf` gives a path decides all the ids down to itself. */
function idsOf(construct: IConstruct, pathOf: (scope: Pinnable) => string | undefined): string[] {
  return scopesBelowStack(construct).reduce<string[]>(
    (ids, scope) => pathOf(scope)?.split("/").filter(Boolean) ?? [...ids, scope.node.id],
    [],
  );
}

function formerPathOf({ node }: IConstruct): string | undefined {
  return (node.scope as Pinnable | undefined)?.[FORMER_PATHS]?.get(node.id);
}

function scopesBelowStack(construct: IConstruct): Pinnable[] {
  return construct.node.scopes.slice(TerraformStack.of(construct).node.scopes.length);
}
