import { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { checkConnection, IClusterConnection } from "../connection/connection";
import { clusterObjects } from "./definition/roles";
import { deliver } from "./private/deliver";
import { siteOf } from "./private/site";

export interface WorkspaceRolesProps {
  /** The cluster that holds the workspaces. */
  readonly connection: IClusterConnection;
}

/** What workspaces need once per cluster: the roles `ood-user` and `ood-initializer`, and the namespace `ondemand`. */
export class WorkspaceRoles extends Construct {
  /** The Terraform resources, for `dependsOn`, imports and overrides. */
  public readonly resources: TerraformResource[];

  constructor(scope: Construct, id: string, props: WorkspaceRolesProps) {
    super(scope, id);
    const { connection } = props;
    checkConnection(this, "connection", connection);
    this.resources = deliver(this, connection, clusterObjects());
    siteOf(connection).declareRoles(this.resources);
  }
}
