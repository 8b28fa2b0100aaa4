import { IAspect, TerraformElement, TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { matching } from "../rules/checks";
import { checkProps } from "./check-props";
import { constructError } from "./errors";
import { detachedNode, formerPathsIn, isRenamed, keptIdsOf } from "./naming";
import { perStack } from "./per-stack";
import { addAspect } from "./synthesis";

const formerPathProblem = matching(/^([^/]+(\/[^/]+)*)?$/, 'give construct ids joined by "/", such as "platform/prod"');

/** Lets you rename a construct, or move it within its stack, with no change in the plan. */
export class Addresses {
  /**
   * Gives the construct `id` in `scope`, and everything inside it, the Terraform addresses and the default names that
   * they had at `formerPath`. That includes constructs of your own and of other libraries. Call it before you create
   * the construct.
   *
   * @param scope The construct's scope today.
   * @param id The construct's id today.
   * @param formerPath Its path below the stack when it was first deployed, such as `"platform"` or `"team/ci"`. Give
   * `""` for a new construct around others that stood directly in the stack.
   */
  public static keep(scope: Construct, id: string, formerPath: string): void {
    if (!scope.node.scopes.some(TerraformStack.isStack)) {
      throw new Error(`Addresses.keep needs a scope in a stack. It cannot rename a stack, such as "${id}".`);
    }
    checkProps(scope, { id, formerPath }, { formerPath: formerPathProblem }, ["id", "formerPath"]);
    const existing = scope.node.tryFindChild(id);
    const hasNames = existing && (TerraformElement.isTerraformElement(existing) || existing.node.children.length > 0);
    if (hasNames) throw constructError(existing, "already has its names. Call Addresses.keep before you create it.");
    const formerPaths = formerPathsIn(scope);
    // A construct's id never holds a slash, as constructs replaces it.
    const childId = id.replaceAll("/", "--");
    if (formerPaths.has(childId))
      throw constructError(scope, `Addresses.keep is called twice for "${id}". Keep one call.`);

    formerPaths.set(childId, formerPath);
    perStack(scope, "renames", (stack) => new Renames(stack)).scopes.add(scope);
  }

  private constructor() {}
}

/** Has a stack derive names from former paths, and refuses at synth the mistakes that would lose a resource. */
class Renames implements IAspect {
  public readonly scopes = new Set<IConstruct>();

  constructor(private readonly stack: TerraformStack) {
    // Every element, provider alias and asset gets its name from this method.
    const getLogicalId = stack.getLogicalId.bind(stack);
    stack.getLogicalId = (element): string => {
      const { scopes } = TerraformElement.isTerraformElement(element) ? element.node : element;
      const construct = scopes[scopes.length - 1];
      const hasFormerPath = scopes.includes(stack) && isRenamed(construct);
      return getLogicalId(hasFormerPath ? detachedNode(keptIdsOf(construct)) : element);
    };
    addAspect(stack, this);
  }

  public visit(construct: IConstruct): void {
    if (construct !== this.stack) return;
    this.refuseUnusedIds();
    this.refuseSharedAddresses();
  }

  /** With a mistyped id, the renamed construct would get new addresses after all. */
  private refuseUnusedIds(): void {
    for (const scope of this.scopes) {
      const unused = [...formerPathsIn(scope).keys()].find((id) => !scope.node.tryFindChild(id));
      if (unused === undefined) continue;
      throw constructError(
        scope,
        `Addresses.keep names "${unused}", but no construct here has that id. Give today's id first, and then the former path.`,
      );
    }
  }

  /** cdktf would merge two blocks of one address without a word. */
  private refuseSharedAddresses(): void {
    const elements = this.stack.node.findAll().filter(TerraformElement.isTerraformElement);
    const byAddress = new Map<string, TerraformElement>();
    for (const element of elements) {
      // Such as `var` or `data.ovhkube_nodes`. Providers and backends have none, and no address.
      const type: string | undefined = element["_elementType"];
      if (!type || element.cdktfStack !== this.stack) continue;
      const address = `${type}.${element.friendlyUniqueId}`;
      const other = byAddress.get(address);
      if (other && [other, element].some(isRenamed)) {
        throw constructError(
          element,
          `has the address ${address}, as ${other.node.path} does, because Addresses.keep gives one of them its ` +
            "former path. Give the newer construct another id.",
        );
      }
      byAddress.set(address, element);
    }
  }
}
