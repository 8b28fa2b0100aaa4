import { Construct } from "constructs";
import { OvhKubeIpRestrictions } from "../bindings/generated/ip-restrictions";
import { each } from "../rules/checks";
import { ipRangeProblem } from "../rules/cluster";
import { InCluster } from "./cluster-interface";
import { checkProps } from "../core/check-props";
import { partArguments, refuseSecond, restoredAfterWipe } from "./private/cluster-part";
import { ResourceOptions } from "./resource-options";

export interface IpRestrictionsOptions extends ResourceOptions {
  /** The IPv4 ranges that may reach the API server. Include the address that Terraform runs from. */
  readonly ips: string[];
}

export interface IpRestrictionsProps extends IpRestrictionsOptions, InCluster {}

/** Limits who can reach the cluster's API server. After a wipe, this goes back first. */
export class IpRestrictions extends Construct {
  /** The low-level resource, as an escape hatch. */
  public readonly resource: OvhKubeIpRestrictions;
  /** What Terraform calls it. */
  public readonly address: string;

  constructor(scope: Construct, id: string, props: IpRestrictionsProps) {
    super(scope, id);
    checkProps(this, props, { ips: each(ipRangeProblem) }, ["ips"]);
    const given = partArguments(this, props);
    refuseSecond(this, props.cluster, "ovhkube_ip_restrictions");
    this.resource = restoredAfterWipe("restrictions", new OvhKubeIpRestrictions(this, "Default", given), props);
    this.address = this.resource.address;
  }
}
