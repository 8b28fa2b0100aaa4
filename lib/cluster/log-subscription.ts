import { Construct } from "constructs";
import { OvhKubeLogSubscription } from "../bindings/generated/log-subscription";
import { idProblem, logKindProblem } from "../rules/cluster";
import { InCluster } from "./cluster-interface";
import { checkProps } from "../core/check-props";
import { partArguments, restoredAfterWipe } from "./private/cluster-part";
import { resumable } from "./private/managed-resource";
import { ResourceOptions } from "./resource-options";

export interface LogSubscriptionOptions extends ResourceOptions {
  /** The Logs Data Platform stream to send the logs to. */
  readonly streamId: string;
  /** The kind of log. @default "audit" */
  readonly kind?: string;
}

export interface LogSubscriptionProps extends LogSubscriptionOptions, InCluster {}

/** Sends the cluster's logs to a Logs Data Platform stream. */
export class LogSubscription extends Construct {
  /** The low-level resource, as an escape hatch. */
  public readonly resource: OvhKubeLogSubscription;
  /** What Terraform calls it. */
  public readonly address: string;

  constructor(scope: Construct, id: string, props: LogSubscriptionProps) {
    super(scope, id);
    checkProps(this, props, { streamId: idProblem, kind: logKindProblem }, ["streamId"]);
    const resource = new OvhKubeLogSubscription(this, "Default", {
      ...partArguments(this, props),
      kind: props.kind ?? "audit",
    });
    this.resource = resumable(restoredAfterWipe("setting", resource, props));
    this.address = resource.address;
  }
}
