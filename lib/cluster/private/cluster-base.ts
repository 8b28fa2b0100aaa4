import { IResolvable, TerraformProvider, TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { DataOvhKubeKubeconfig } from "../../bindings/generated/data-kubeconfig";
import { DataOvhKubeNodes } from "../../bindings/generated/data-nodes";
import { ConnectOptions, ICluster, Kubeconfig } from "../cluster-interface";
import { noteCluster } from "../../connection/cluster-key";
import { ClusterConnection } from "../../connection/connection";
import { IpRestrictions, IpRestrictionsOptions } from "../ip-restrictions";
import { LogSubscription, LogSubscriptionOptions } from "../log-subscription";
import { NodePool, NodePoolOptions } from "../node-pool";
import { Oidc, OidcOptions } from "../oidc";
import { referenceTo } from "./cluster-part";
import { listCluster } from "../../core/inventory";
import { named, terraformNameOf } from "../../core/naming";
import { ovhWiring } from "./ovh-wiring";
import { ClusterParts, dependOn } from "./parts";
import { keepOutputsSecret } from "../../core/values";

export abstract class ClusterBase extends Construct implements ICluster {
  public abstract readonly kubeId: string;
  // `Cluster` narrows these two, which jsii does not allow. Other languages see them as they are here.
  public readonly serviceName: string | undefined;
  public readonly region: string | undefined;
  public abstract readonly provider: TerraformProvider | undefined;
  public abstract readonly allowFullReset: boolean;
  /** @jsii ignore */
  protected abstract readonly isManaged: boolean;

  private readonly connections = new Map<TerraformStack, ClusterConnection>();
  private kubeconfigData?: DataOvhKubeKubeconfig;
  private nodesData?: DataOvhKubeNodes;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    listCluster(this, this.connections);
  }

  public get kubeconfig(): Kubeconfig {
    if (!this.kubeconfigData) {
      const data = named(new DataOvhKubeKubeconfig(this, "Kubeconfig", referenceTo(this, this)));
      ClusterParts.of(this, this).forEach(["rotation", "wipe"], (reset) => dependOn(data, reset));
      keepOutputsSecret(this, data.address, `${data.address}.raw`, `${data.address}.client_key`);
      this.kubeconfigData = data;
    }
    return this.kubeconfigData;
  }

  public get nodes(): IResolvable {
    if (!this.nodesData) {
      this.nodesData = named(new DataOvhKubeNodes(this, "Nodes", referenceTo(this, this)));
      ClusterParts.of(this, this).order("connection", this.nodesData);
    }
    return this.nodesData.nodes;
  }

  public connect(scope: Construct = this, options: ConnectOptions = {}): ClusterConnection {
    const [stack, home] = [TerraformStack.of(scope), TerraformStack.of(this)];
    // Never under `scope`: the address must not depend on who asks first.
    const [parent, id] = stack === home ? [this, "Connection"] : [stack, `${home.node.id}_${terraformNameOf(this)}`];
    const connection =
      this.connections.get(stack) ??
      ClusterConnection._wired(parent, id, (inner) =>
        ovhWiring(inner, this, { ...options, isManaged: this.isManaged }),
      );
    this.connections.set(stack, connection);
    noteCluster(connection, this);
    return connection;
  }

  public addNodePool(id: string, options: NodePoolOptions): NodePool {
    return new NodePool(this, id, { ...options, cluster: this });
  }

  public addLogSubscription(id: string, options: LogSubscriptionOptions): LogSubscription {
    return new LogSubscription(this, id, { ...options, cluster: this });
  }

  public configureOidc(options: OidcOptions): Oidc {
    return new Oidc(this, "Oidc", { ...options, cluster: this });
  }

  public configureIpRestrictions(options: IpRestrictionsOptions): IpRestrictions {
    return new IpRestrictions(this, "IpRestrictions", { ...options, cluster: this });
  }

  /** @jsii ignore */
  public setOidc(options: OidcOptions): Oidc {
    return this.configureOidc(options);
  }

  /** @jsii ignore */
  public setIpRestrictions(options: IpRestrictionsOptions): IpRestrictions {
    return this.configureIpRestrictions(options);
  }
}
