import { Construct } from "constructs";
import { ActionOvhKubeKubeconfigReset } from "../bindings/generated/action-kubeconfig-reset";
import { OvhKubeKubeconfigReset } from "../bindings/generated/kubeconfig-reset";
import { durationProblem } from "../rules/duration";
import { checkProps } from "../core/check-props";
import { partArguments } from "./private/cluster-part";
import { actionArguments, actionOf } from "./private/reset-action";
import { guardReset } from "./private/reset-guard";
import { ResetProps } from "./reset-props";

export interface KubeconfigResetProps extends ResetProps {
  /**
   * Fires at the first deploy after the CA is older than this, such as `"90d"`. Any rotation restarts the clock.
   * @default - age never fires it
   */
  readonly rotateAfter?: string;
}

/**
 * Gives the cluster a new CA, so that every old kubeconfig dies while Kubernetes objects stay. Declaring it calls
 * nothing: taint `address`, or change a trigger.
 */
export class KubeconfigReset extends Construct {
  /** The low-level resource, as an escape hatch. */
  public readonly resource: OvhKubeKubeconfigReset;
  /** What to taint. */
  public readonly address: string;
  /** What to invoke, if `action` is on. */
  public readonly actionAddress?: string;

  constructor(scope: Construct, id: string, props: KubeconfigResetProps) {
    super(scope, id);
    checkProps(this, props, { rotateAfter: durationProblem });
    const given = partArguments(this, props);
    this.resource = new OvhKubeKubeconfigReset(this, "Default", given);
    const declaredAt = guardReset(this, "rotation", this.resource, props);
    if (props.rotateAfter) this.resource.addOverride("declared_at", declaredAt);
    this.address = this.resource.address;

    if (props.action) {
      this.actionAddress = actionOf(
        this.resource,
        new ActionOvhKubeKubeconfigReset(this, "Action", actionArguments(given)),
      );
    }
  }
}
