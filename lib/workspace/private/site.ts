import { TerraformResource } from "cdktf";
import { IConstruct } from "constructs";
import { IClusterConnection } from "../../connection/connection";
import { constructError } from "../../core/errors";
import { perStack } from "../../core/per-stack";
import { addDependencies } from "../../core/dependencies";

/** What the workspace constructs of one cluster know of each other, in whichever order they are declared. */
class Site {
  private readonly owners = new Map<string, string>();
  private readonly waiting: TerraformResource[] = [];
  private roles: TerraformResource[] = [];

  public claim(workspace: IConstruct, username: string, namespace: string): void {
    const owner = this.owners.get(namespace);
    if (owner) {
      throw constructError(
        workspace,
        `the user "${username}" would get the namespace "${namespace}", which belongs to ${owner}. ` +
          "Remove one of them, or give them another login.",
      );
    }
    this.owners.set(namespace, `"${username}" (${workspace.node.path})`);
  }

  public declareRoles(roles: TerraformResource[]): void {
    this.roles = roles;
    for (const resource of this.waiting) addDependencies(resource, roles);
  }

  /** Orders a resource after `WorkspaceRoles`, if this stack has them. */
  public afterRoles(resource: TerraformResource): void {
    this.waiting.push(resource);
    addDependencies(resource, this.roles);
  }
}

export function siteOf(connection: IClusterConnection): Site {
  return perStack(connection, `workspace-site/${connection.node.path}`, () => new Site());
}
