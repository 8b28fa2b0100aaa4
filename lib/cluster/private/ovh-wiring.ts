import { devNull } from "node:os";
import { TerraformLocal, TerraformProvider, TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { OvhKubeConnection } from "../../bindings/generated/connection";
import { EphemeralOvhKubeKubeconfig } from "../../bindings/generated/ephemeral-kubeconfig";
import { ICluster } from "../cluster-interface";
import { referenceTo } from "./cluster-part";
import { named } from "../../core/naming";
import { ClusterParts } from "./parts";
import { ConnectionWiring } from "../../connection/wiring";

/** Feeds the providers today's credentials in the plan phase and the new ones in the apply phase. */
export function ovhWiring(
  scope: Construct,
  cluster: ICluster,
  options: { readonly isManaged: boolean; readonly provider?: TerraformProvider },
): ConnectionWiring {
  const reference = referenceTo(cluster, scope);
  const provider = options.provider ?? reference.provider;
  const managed = options.isManaged && TerraformStack.of(cluster) === TerraformStack.of(scope);
  const connection = named(new OvhKubeConnection(scope, "Default", { ...reference, provider, managed }));

  const parts = ClusterParts.of(cluster, scope);
  parts.add("connection", connection);
  parts.signal("rotation", connection, "after_rotation");
  parts.signal("wipe", connection, "after_wipe");

  // Through a local, or OpenTofu postpones the ephemeral resource whenever the connection has a change.
  const byPhase = (name: string): string => {
    const value = `\${terraform.applying ? ${connection.address}.${name} : ${connection.address}.planning_${name}}`;
    return named(new TerraformLocal(scope, name, value)).asString;
  };
  const kubeconfig = named(
    new EphemeralOvhKubeKubeconfig(scope, "Kubeconfig", {
      serviceName: byPhase("service_name"),
      kubeId: byPhase("kube_id"),
      allowDeleted: true,
      provider,
    }),
  );
  const repairTargets: string[] = [];
  parts.forEach(["rotation", "wipe", "restrictions"], ({ address }) => {
    repairTargets.push(address);
    kubeconfig.addOverride("repair_targets", repairTargets);
  });

  const { host, clusterCaCertificate, clientCertificate, clientKey } = kubeconfig;
  return {
    // An empty file, or both providers would mix in the one that KUBE_CONFIG_PATH names.
    providerSettings: { host, clusterCaCertificate, clientCertificate, clientKey, configPath: devNull },
    host: connection.host,
    clusterCaCertificate: connection.clusterCaCertificate,
    caFingerprint: connection.caFingerprint,
    contentsSignal: `${connection.address}.contents`,
    contentsVersion: `\${md5(jsonencode([${connection.address}.kube_id, ${connection.address}.after_wipe]))}`,
    createsCluster: managed,
  };
}
