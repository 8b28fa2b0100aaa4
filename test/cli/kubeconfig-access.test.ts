import { Cluster, ClusterAccess } from "../../lib";
import { chooseAccess, contextName } from "../../lib/cli/kubeconfig/access";
import type { Stack } from "../../lib/operations/project/stacks";
import { useSynthesis } from "./synthesized";

const synthesize = useSynthesis();
let stacks: Stack[];

beforeAll(() => {
  stacks = synthesize((addStack) => {
    for (const [stackName, name] of Object.entries({ test: "staging", live: "prod", eu: "twin", us: "twin" })) {
      const stack = addStack(stackName);
      const connection = new Cluster(stack, "cluster", { name, region: "GRA11" }).connect();
      new ClusterAccess(stack, "ci", { connection, namespace: "app", role: "view" });
    }
  });
});

test.each([
  [{ access: "ci", cluster: "staging" }, "test/ci", "ci@staging"],
  [{ access: "ci", stack: "live" }, "live/ci", "ci@prod"],
  [{ access: "eu/ci" }, "eu/ci", "ci@server.invalid:6443"],
])("%j is %s, with the context %s", (choice, path, context) => {
  const access = chooseAccess(stacks, choice);
  expect(access.path).toBe(path);
  expect(contextName(stacks, access, "ci", "https://server.invalid:6443")).toBe(context);
  expect(contextName(stacks, access, "ci@mine", "https://server.invalid:6443")).toBe("ci@mine");
});

test.each([
  [{ access: "ci" }, /4 ClusterAccess constructs to choose from[^]*live\/ci +prod/],
  [{ access: "cd" }, /No ClusterAccess matches "cd"/],
  [{ access: "ci", cluster: "prd" }, /No cluster matches "prd"/],
  [{ access: "test/ci", cluster: "prod" }, /No ClusterAccess to prod matches "test\/ci"/],
])("%j is refused", (choice, message) => {
  expect(() => chooseAccess(stacks, choice)).toThrow(message);
});
