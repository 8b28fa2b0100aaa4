import { devNull } from "node:os";
import { TerraformProvider, TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { constructError } from "../../core/errors";
import { settingsOf } from "../../core/fragments";
import { resolved } from "../../core/references";
import { ProviderSettings } from "../wiring";

/**
 * Makes sure that `provider` reaches the connection's cluster. Without the settings it would fall back on the user's
 * own kubeconfig, and a wipe would then replace its resources in some other cluster.
 */
export function pointAtCluster(connection: IConstruct, provider: TerraformProvider, settings: ProviderSettings): void {
  if (TerraformStack.of(provider) !== TerraformStack.of(connection)) {
    throw constructError(provider, `belongs to another stack than ${connection.node.path}. Connect in its own stack.`);
  }
  const block = resolved(connection, settingsOf(provider));
  const file = settings.configPath === devNull ? undefined : settings.configPath;
  const wanted = JSON.stringify(resolved(connection, file ?? settings.host)).replace(/^"(\$\{)?|\}?"$/g, "");
  if (!JSON.stringify(block).includes(wanted)) {
    throw constructError(
      provider,
      `does not have the credentials of ${connection.node.path}. Give it \`...connection.providerSettings\`.`,
    );
  }
  // The same code must serve every kind of connection, and this kind has its credentials nowhere but in the file.
  if (file && block.load_config_file === false) provider.addOverride("load_config_file", true);
}
