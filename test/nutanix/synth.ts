import { App, TerraformStack, Testing } from "cdktf";
import { NutanixCredentials } from "../../lib/nutanix";
import { offlineConnection } from "../support/offline";
import { refusal } from "../support/synthesis";

export const password = "hunter2-mark";

/** A stack with a connection that leads nowhere, for what is decided at synth. */
export function setUp(app = new App({ stackTraces: false }), name = "main") {
  const { stack, connection } = offlineConnection(new TerraformStack(app, name), "cluster");
  const credentials = new NutanixCredentials(stack, "nutanix", {
    prismCentral: { username: "admin", password },
    prismElements: [{ name: "pe1", username: "element-admin", password }],
  });
  return { app, stack, connection, credentials };
}

export function resources(stack: TerraformStack, type: string): any[] {
  return Object.values(JSON.parse(Testing.synth(stack)).resource[type] ?? {});
}

/** The message that `action` fails with, which must never hold the password. */
export function discreetRefusal(action: () => unknown) {
  const message = refusal(action);
  expect(message).not.toContain(password);
  return message;
}
