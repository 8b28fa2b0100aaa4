import { Annotations } from "cdktf";
import { Construct } from "constructs";
import { ActionOvhKubeKubeconfigReset } from "../bindings/generated/action-kubeconfig-reset";
import { OvhKubeKubeconfigReset } from "../bindings/generated/kubeconfig-reset";
import { durationProblem } from "../rules/duration";
import * as schedule from "../rules/schedule";
import { constructError } from "../core/errors";
import { checkProps } from "../core/check-props";
import { partArguments } from "./private/cluster-part";
import { actionArguments, actionOf, wireReset } from "./private/reset-wiring";
import { ResetProps } from "./reset-props";

/** A weekly stretch of time in which a rotation is welcome. */
export interface RotationWindow {
  /** The days on which it opens, from `"mon"` to `"sun"`. @default - every day */
  readonly days?: string[];
  /** When it opens, such as `"02:00"`. */
  readonly start: string;
  /** How long it stays open, such as `"4h"`. */
  readonly duration: string;
  /** An IANA time zone, such as `"Europe/Paris"`. @default "UTC" */
  readonly timeZone?: string;
}

export interface KubeconfigResetProps extends ResetProps {
  /**
   * Fires at the first deploy after the CA is older than this, such as `"90d"`. Any rotation restarts the clock.
   * @default - age never fires it
   */
  readonly rotateAfter?: string;
  /**
   * Holds `rotateAfter` back until a deploy falls inside this window. A taint, a trigger and `kubecreds rotate` ignore it.
   * @default - any deploy may rotate
   */
  readonly window?: RotationWindow;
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
    checkSchedule(this, props);
    const given = partArguments(this, props);
    this.resource = new OvhKubeKubeconfigReset(this, "Default", given);
    wireReset(this, "rotation", this.resource, props);
    if (props.rotateAfter) this.resource.addOverride("declared_at", "${plantimestamp()}");
    this.address = this.resource.address;

    if (props.action) {
      this.actionAddress = actionOf(
        this.resource,
        new ActionOvhKubeKubeconfigReset(this, "Action", actionArguments(given)),
      );
    }
  }
}

function checkSchedule(reset: Construct, props: KubeconfigResetProps): void {
  checkProps(reset, props, { rotateAfter: durationProblem });
  const warning = props.rotateAfter && schedule.rotateAfterWarning(props.rotateAfter);
  if (warning) Annotations.of(reset).addWarning(`rotateAfter ${warning}`);
  if (!props.window) return;
  if (!props.rotateAfter)
    throw constructError(reset, "window holds back only rotateAfter. Set that too, or remove it.");
  const checks = {
    days: schedule.windowDaysProblem,
    start: schedule.windowStartProblem,
    duration: schedule.windowDurationProblem,
    timeZone: schedule.timeZoneProblem,
  };
  checkProps(reset, props.window, checks, ["start", "duration"]);
}
