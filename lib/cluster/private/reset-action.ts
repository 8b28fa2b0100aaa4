import { ActionBlock, ResourceBlock } from "../../bindings/blocks";
import { ResourceOptions } from "../resource-options";

export function actionArguments<P extends ResourceOptions>(given: P): P & { timeout?: string } {
  return { ...given, timeout: given.timeouts?.create ?? given.timeouts?.default };
}

/** Names the action after its resource, and gives its address. */
export function actionOf(reset: ResourceBlock, action: ActionBlock): string {
  action.overrideLogicalId(reset.friendlyUniqueId);
  return action.address;
}
