import { DataResource, TerraformStack, TerraformVariable } from "cdktf";
import { Cluster, ClusterReset, KubeconfigReset, ServiceAccountToken } from "../../../lib";

export interface Shape {
  /** The construct id of the account in `apps`. Another one is a rename. */
  bot: string;
  /** Whether `main` has an account, and something that takes its token. */
  hasOwnToken: boolean;
  /** Whether an update of the app in `main` invokes the wipe as an action. */
  hasWipeAction?: boolean;
}

export const STACKS = ["main", "apps", "edge.eu"];

/** Which stack's account gives its token to the `terraform_data.app` of a stack. */
export const TOKEN_SOURCE = { main: "main", "edge.eu": "apps" };

/**
 * `main` has two clusters, `apps` has an account in the first, and `edge.eu` takes that account's token. Each stack's
 * `setting` stands for code that can be edited. It shares an argument with the token, as in a chart's values.
 */
export function buildProject([main, apps, edge]: TerraformStack[], { bot, hasOwnToken, hasWipeAction }: Shape) {
  const [cluster, other] = ["a", "b"].map((id) => new Cluster(main, id, { region: "GRA11", allowFullReset: true }));
  new KubeconfigReset(main, "rotate-a", { cluster });
  new KubeconfigReset(main, "rotate-b", { cluster: other });
  new ClusterReset(main, "wipe-a", { cluster });
  const account = (stack: TerraformStack, id: string) =>
    new ServiceAccountToken(stack, id, { connection: cluster.connect(stack), namespace: "default" }).token;

  const tokens = [hasOwnToken && account(main, "ci"), false, account(apps, bot)];
  for (const [index, stack] of [main, apps, edge].entries()) {
    const name = `setting_${index}`;
    const setting = new TerraformVariable(stack, name, { type: "string" }).stringValue;
    const token = tokens[index];
    const app = new DataResource(stack, "app", {});
    app.addOverride("input", `setting: ${setting}\ntoken: ${token || "none"}\n`);
    const trigger = { events: ["after_update"], actions: ["action.ovhkube_reset.wipe-a"] };
    if (hasWipeAction && stack === main) app.addOverride("lifecycle.action_trigger", [trigger]);
  }
}
