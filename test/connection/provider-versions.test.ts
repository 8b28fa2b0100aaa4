import { TerraformVariable } from "cdktf";
import { ProviderVersions } from "../../lib";
import { offlineConnection } from "../support/offline";
import { refusal, synthesize } from "../support/synthesis";

const required = (stack) => synthesize(stack).terraform.required_providers;

test.each(["3.1.0", "~> 3.1", ">= 2.38, < 4.0.0", "~> 2.30", "2.38.0"])("%s holds for every connection", (version) => {
  const { stack } = offlineConnection();
  const pinned = required(stack);
  new ProviderVersions(stack, "versions", { kubernetes: version });
  offlineConnection(stack, "later");
  expect(required(stack)).toEqual({ ...pinned, kubernetes: { ...pinned.kubernetes, version } });
});

test("Helm's version is chosen likewise", () => {
  const { stack } = offlineConnection();
  new ProviderVersions(stack, "versions", { helm: "~> 3.0" });
  expect(required(stack).helm.version).toBe("~> 3.0");
});

test.each([
  [{ kubernetes: "latest" }, 'kubernetes is "latest", which is no version constraint'],
  [{ kubernetes: "^3.1.0" }, "which is no version constraint"],
  [{ kubernetes: "" }, "which is no version constraint"],
  [{ kubernetes: "~> 2.30.0" }, "but 2.38 or later is needed"],
  [{ helm: "2.17.0" }, "but 3.0 or later is needed"],
  [{ helm: ">= 2, < 3" }, "but 3.0 or later is needed"],
])("%j is refused", (props, message) => {
  expect(refusal(() => new ProviderVersions(offlineConnection().stack, "versions", props))).toContain(message);
});

test("a variable is refused, since Terraform takes none there, and so is a second choice", () => {
  const { stack } = offlineConnection();
  const helm = new TerraformVariable(stack, "helm", {}).stringValue;
  expect(refusal(() => new ProviderVersions(stack, "a", { helm }))).toContain("Give plain text");
  expect(refusal(() => new ProviderVersions(stack, "b", {}))).toContain("main/b: main/a already chooses");
});
