import { App, TerraformStack, Testing } from "cdktf";
import { ClusterConnection } from "../../lib/connection/connection";
import { NutanixCredentials } from "../../lib/nutanix";

export const password = "hunter2-mark";

/** A stack with a connection that leads nowhere, for what is decided at synth. */
export function setUp(app = new App({ stackTraces: false }), name = "main") {
  const stack = new TerraformStack(app, name);
  const connection = new ClusterConnection(stack, "cluster", () => ({
    providerSettings: {},
    host: "https://cluster.invalid",
    clusterCaCertificate: "",
    caFingerprint: "",
  }));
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
export function refusal(action: () => unknown) {
  try {
    action();
  } catch (error) {
    expect(error.message).not.toContain(password);
    return error.message as string;
  }
  throw new Error("It was accepted.");
}
