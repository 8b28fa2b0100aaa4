import { TerraformProvider, TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { OvhKubeCluster, OvhKubeClusterSettings } from "../bindings/generated/cluster";
import { keptIdOf } from "../core/naming";
import { notBlank, plainBoolean } from "../rules/checks";
import * as rules from "../rules/cluster";
import { ICluster } from "./cluster-interface";
import { checkProps } from "../core/check-props";
import { ClusterBase } from "./private/cluster-base";
import { constructError } from "../core/errors";
import { isMadeInStack } from "../core/references";
import { withAddress, resourceArguments, resumable } from "./private/managed-resource";
import { ClusterParts } from "./private/parts";
import { privateClusters } from "./private/cluster-part";
import { keepKubeconfigOutOfImports } from "./provider";
import { ResourceOptions } from "./resource-options";

export interface ClusterProps extends OvhKubeClusterSettings, ResourceOptions {
  /** The cluster's name. @default - the construct's id */
  readonly name?: string;
  /** Refuses, at plan, to destroy or replace the cluster. @default true */
  readonly deletionProtection?: boolean;
  /** Whether a `ClusterReset` may fire. @default - the opposite of `deletionProtection` */
  readonly allowFullReset?: boolean;
  /** @default - the stack's `OvhKubeProvider` that has no alias */
  readonly provider?: TerraformProvider;
}

export interface ClusterAttributes {
  /** The cluster's id. */
  readonly kubeId: string;
  /** The Public Cloud project's id. @default - `OVH_CLOUD_PROJECT_SERVICE` */
  readonly serviceName?: string;
  /** Whether a `ClusterReset` may fire. @default false */
  readonly allowFullReset?: boolean;
  /**
   * Set it when another provider manages the cluster in this stack, and `kubeId` is the `id` of that resource. A plan
   * in which the id is unknown then counts as a replacement, and the same apply installs the contents again.
   * @default false - such a plan is refused
   */
  readonly replaceable?: boolean;
  /** @default - the stack's `OvhKubeProvider` that has no alias */
  readonly provider?: TerraformProvider;
}

/** An OVHcloud Managed Kubernetes cluster. It keeps no credentials in state. */
export class Cluster extends ClusterBase {
  /** A cluster that is managed elsewhere, with the same methods. */
  public static fromAttributes(scope: Construct, id: string, attributes: ClusterAttributes): ICluster {
    return new ExistingCluster(scope, id, attributes);
  }

  /** The low-level resource, as an escape hatch. */
  public readonly resource: OvhKubeCluster;
  /** What Terraform calls it. */
  public readonly address: string;
  public readonly kubeId: string;
  /** @jsii ignore */
  public readonly serviceName: string;
  /** @jsii ignore */
  public readonly region: string;
  public readonly provider: TerraformProvider | undefined;
  public readonly allowFullReset: boolean;
  /** @jsii ignore */
  protected readonly isManaged = true;

  constructor(scope: Construct, id: string, props: ClusterProps) {
    super(scope, id);
    checkCluster(this, props);
    const deletionProtection = props.deletionProtection ?? true;
    const resource = new OvhKubeCluster(this, "Default", {
      ...resourceArguments(this, { ...props, name: props.name ?? keptIdOf(this) }),
      provider: props.provider,
      deletionProtection,
      storeKubeconfig: false,
      lifecycle: { preventDestroy: deletionProtection },
    });
    this.resource = resumable(withAddress(resource, props), "import_as");
    resource.addOverride("import_as", resource.address);
    keepKubeconfigOutOfImports(this);
    if (props.disablePublicNetworking === true) privateClusters.add(this);

    this.address = resource.address;
    this.kubeId = resource.id;
    this.serviceName = resource.serviceName;
    this.region = resource.region;
    this.provider = props.provider;
    this.allowFullReset = props.allowFullReset ?? !deletionProtection;
  }
}

class ExistingCluster extends ClusterBase {
  public readonly kubeId: string;
  public readonly serviceName: string | undefined;
  public readonly region = undefined;
  public readonly provider: TerraformProvider | undefined;
  public readonly allowFullReset: boolean;
  protected readonly isManaged: boolean;

  constructor(scope: Construct, id: string, attributes: ClusterAttributes) {
    super(scope, id);
    const checks = { kubeId: rules.idProblem, serviceName: rules.idProblem, allowFullReset: plainBoolean };
    checkProps(this, attributes, { ...checks, replaceable: plainBoolean }, ["kubeId"]);
    this.isManaged = attributes.replaceable ?? false;
    // A lookup or a variable can be unknown at plan while the cluster stays, and its contents would be replaced.
    if (this.isManaged && !isMadeInStack(this, attributes.kubeId)) {
      throw constructError(
        this,
        "replaceable needs a kubeId that comes straight from the cluster's resource or module in this stack, such " +
          "as `cluster.id`. Leave it out for an id that is typed, looked up or passed from another stack.",
      );
    }
    if (this.isManaged) {
      ClusterParts.of(this, this).forEach(["restrictions", "setting"], (part) => {
        if (TerraformResource.isTerraformResource(part)) part.addOverride("cluster_replaceable", true);
      });
    }
    this.kubeId = attributes.kubeId;
    this.serviceName = attributes.serviceName;
    this.provider = attributes.provider;
    this.allowFullReset = attributes.allowFullReset ?? false;
  }
}

function checkCluster(cluster: Construct, props: ClusterProps): void {
  checkProps(
    cluster,
    props,
    {
      name: notBlank,
      serviceName: rules.idProblem,
      region: rules.regionProblem,
      version: rules.versionProblem,
      plan: rules.planProblem,
      updatePolicy: rules.updatePolicyProblem,
      kubeProxyMode: rules.kubeProxyModeProblem,
      deletionProtection: plainBoolean,
      allowFullReset: plainBoolean,
    },
    ["region"],
  );
  const subnet = (["nodesSubnetId", "loadBalancersSubnetId"] as const).find((name) => props[name]);
  if (subnet && !props.privateNetworkId) throw constructError(cluster, `${subnet} needs privateNetworkId.`);
}
