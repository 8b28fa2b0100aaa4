import { Construct } from "constructs";
import { ActionOvhKubeReset } from "../bindings/generated/action-reset";
import { OvhKubeReset } from "../bindings/generated/reset";
import { workerNodesPolicyProblem } from "../rules/cluster";
import { checkProps } from "../core/check-props";
import { partArguments } from "./private/cluster-part";
import { actionArguments, actionOf, wireReset } from "./private/reset-wiring";
import { ResetProps } from "./reset-props";

export interface ClusterResetProps extends ResetProps {
  /** `"reinstall"` keeps the machines. `"delete"` removes them, and the pools get new ones. @default "reinstall" */
  readonly workerNodesPolicy?: string;
}

/**
 * Wipes the cluster: all objects and volumes are lost, and the same apply puts back what the stack declares.
 * Declaring it calls nothing: taint `address`, or change a trigger. The cluster must have `allowFullReset`.
 */
export class ClusterReset extends Construct {
  /** The low-level resource, as an escape hatch. */
  public readonly resource: OvhKubeReset;
  /** What to taint. */
  public readonly address: string;
  /** What to invoke, if `action` is on. */
  public readonly actionAddress?: string;

  constructor(scope: Construct, id: string, props: ClusterResetProps) {
    super(scope, id);
    checkProps(this, props, { workerNodesPolicy: workerNodesPolicyProblem });
    const given = { ...partArguments(this, props), allowFullReset: props.cluster.allowFullReset };
    this.resource = new OvhKubeReset(this, "Default", given);
    wireReset(this, "wipe", this.resource, props);
    this.address = this.resource.address;

    if (props.action) {
      this.actionAddress = actionOf(this.resource, new ActionOvhKubeReset(this, "Action", actionArguments(given)));
    }
  }
}
