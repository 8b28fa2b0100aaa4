import { TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { constructError } from "../core/errors";
import { IClusterConnection } from "./connection";

/** A provider serves only its own stack. */
export function checkConnection(scope: IConstruct, prop: string, connection: IClusterConnection): void {
  if (!connection?.kubernetes) {
    throw constructError(
      scope,
      `${prop} must come from \`cluster.connect()\` or \`ClusterConnection.fromKubeconfig\` or \`fromCredentials\`.`,
    );
  }
  if (TerraformStack.of(connection) !== TerraformStack.of(scope)) {
    throw constructError(
      scope,
      `${prop} ${connection.node.path} belongs to another stack. Make one in this stack, as \`cluster.connect(this)\` does.`,
    );
  }
}
