import { catchUp } from "../../lib/cli/deploy/catch-up";
import { Causes, unrelatedChanges } from "../../lib/cli/deploy/consequences";
import { followUp } from "../../lib/cli/deploy/followers";

const [RESET, CONNECTION, ACCOUNT, SECRET, CLOCK] = [
  "ovhkube_reset.wipe",
  "ovhkube_connection.c",
  "kubernetes_service_account_v1.ci",
  "kubernetes_secret_v1.ci",
  "terraform_data.ci_issue",
];
const CA = `${CONNECTION}.ca_fingerprint`;
const stack: any = {
  name: "main",
  configuration: { locals: { token: `\${${SECRET}.data}`, other: `\${${SECRET}_2.data}` } },
  inventory: {
    resets: [{ resources: [RESET] }],
    connections: [{ resources: [CONNECTION] }],
    accounts: [{ address: ACCOUNT, resources: [ACCOUNT, SECRET, CLOCK] }],
  },
};
const configuration = {
  root_module: {
    resources: [
      {
        address: "ci.secret",
        expressions: {
          value: { constant_value: "${local.token}", references: ["local.token"] },
          name: { constant_value: "a" },
        },
      },
      { address: "ci.other", expressions: { value: { references: ["local.other"] } } },
      { address: "ci.ca", expressions: { spec: [{ value: { references: [CA, CONNECTION] } }] } },
    ],
  },
};

/** In `after`, "?" stands for a value that is known only at apply. */
function change(address: string, before: any, after: any, more = {}) {
  const [type, name] = address.split(".").slice(-2);
  const unknown = Object.keys(after ?? {}).filter((key) => after[key] === "?");
  const actions = [
    !before ? "create" : !after ? "delete" : JSON.stringify(before) === JSON.stringify(after) ? "no-op" : "update",
  ];
  const known = after && Object.fromEntries(Object.entries(after).filter(([key]) => !unknown.includes(key)));
  const after_unknown = Object.fromEntries(unknown.map((key) => [key, true]));
  return { address, mode: "managed", type, name, change: { actions, before, after: known, after_unknown }, ...more };
}
const plan = (changes: any[], drift: any[] = []): any => ({
  resource_changes: changes,
  resource_drift: drift,
  configuration,
});

const renewal = [change(CLOCK, { period: 1 }, { period: 2 }), change(SECRET, { data: "a" }, { data: "?" })];
const newCa = change("ci.ca", { spec: [{ value: "old", size: 1 }] }, { spec: [{ value: "new", size: 1 }] });
const map = "kubernetes_config_map_v1.a";
const [gone, back] = [change(map, { data: "a" }, null), change(map, null, { data: "a" })];
const tainted = change(map, { id: "a" }, { id: "?" }, { action_reason: "replace_because_tainted" });
const fires = change(RESET, { kube_id: "k" }, { kube_id: "k", reset_id: "?" });

test.each<[string, any, Causes, string[]]>([
  [
    "a renewal, and what gets the token",
    plan([...renewal, change("ci.secret", { value: "a" }, { value: "?" })]),
    {},
    [],
  ],
  [
    "an edit beside a renewal",
    plan([...renewal, change("ci.secret", { name: "b" }, { name: "a" })]),
    {},
    ["ci.secret"],
  ],
  [
    "an edit where the token goes",
    plan([...renewal, change("ci.secret", { value: "a" }, { value: "b" })]),
    {},
    ["ci.secret"],
  ],
  ["a longer address", plan([...renewal, change("ci.other", { value: "a" }, { value: "?" })]), {}, ["ci.other"]],
  ["a new account", plan([ACCOUNT, SECRET].map((address) => change(address, null, {}))), {}, [ACCOUNT, SECRET]],
  ["a half-replaced account", plan([change(CLOCK, {}, {}), change(ACCOUNT, null, {})]), {}, []],
  ["a renamed account", plan([change(ACCOUNT, { name: "a" }, { name: "b" })]), {}, [ACCOUNT]],
  [
    "a CA that an action changed",
    plan([newCa], [change(CONNECTION, { ca_fingerprint: "old" }, { ca_fingerprint: "new" })]),
    {},
    [],
  ],
  ["a known value while the CA has yet to change", plan([newCa]), { planned: [CA] }, ["ci.ca"]],
  [
    "an edit in the block that takes the CA",
    plan([change("ci.ca", { spec: [{ size: 1 }] }, { spec: [{ size: 2 }] })]),
    { past: [CA] },
    ["ci.ca"],
  ],
  ["lost contents", plan([back], [gone]), { lost: [map] }, []],
  ["contents that someone deleted", plan([back], [gone]), {}, [map]],
  ["lost contents, edited", plan([change(map, null, { data: "b" })], [gone]), { lost: [map] }, [map]],
  ["new contents", plan([back]), { lost: [map] }, [map]],
  ["contents after half an apply", plan([back]), { lost: [map], isHalfDone: true }, []],
  ["removed contents", plan([gone]), { lost: [map], isHalfDone: true }, [map]],
  ["a taint", plan([tainted]), { lost: [map] }, [map]],
  ["a reset's book-keeping", plan([change(RESET, { kube_id: "k", seen: 1 }, { kube_id: "k", seen: 2 })]), {}, []],
  ["a reset that fires", plan([fires]), {}, [RESET]],
])("%s", (_, given, causes, unrelated) => {
  expect(unrelatedChanges(given, stack, causes).map(({ address }) => address)).toEqual(unrelated);
});

describe("catching up after a wipe", () => {
  beforeEach(() => void ["log", "error"].map((name: any) => jest.spyOn(console, name).mockImplementation()));
  afterEach(() => jest.restoreAllMocks());

  const inModule = "module.m.kubernetes_namespace_v1.a";
  const missing = plan([change(inModule, null, { name: "a" })]);
  const edited = plan([change(inModule, { name: "b" }, { name: "a" })]);
  test.each<[string, any[], object, number, RegExp?]>([
    ["an empty plan ends it", [plan([])], {}, 0, undefined],
    ["what the wipe took from a module is made again", [missing, plan([])], {}, 1, undefined],
    ["a later edit by hand is not undone", [edited], {}, 0, /unrelated changes:\n +update +module.m/],
    ["unless told to", [edited, plan([])], { includeOtherChanges: true }, 1, undefined],
    ["it never wipes again", [plan([fires])], { includeOtherChanges: true }, 0, /would fire ovhkube_reset.wipe/],
    ["a plan that never empties is given up", Array(4).fill(missing), {}, 3, /not empty after 3 more applies/],
  ])("%s", async (_, plans, consent, applies, problem) => {
    const apply = jest.fn(async () => ({ succeeded: true }));
    const engine: any = { stack, plan: async () => plans.shift(), apply };
    const approved = plan([fires, change(inModule, { name: "a" }, { name: "a" })]);
    const backlog = { causes: {}, approved, isApplied: true, untilEmpty: true };

    const result = await catchUp(engine, backlog, { yes: true, ...consent }, new AbortController().signal);
    expect([apply.mock.calls.length, result.problem]).toEqual([applies, problem && expect.stringMatching(problem)]);
  });
});

test("a changed output is followed from stack to stack, in the order of their dependencies", async () => {
  const reader = (name: string, source: string, output: string) => ({
    name,
    dependencies: [source],
    configuration: {
      locals: { a: `\${data.terraform_remote_state.cross-stack-reference-input-${source}.outputs.${output}}` },
    },
  });
  const origin: any = { name: "main", dependencies: [], configuration: {} };
  const project: any = {
    stacks: [reader("last", "next", "key"), reader("next", "main", "key"), reader("aside", "main", "id"), origin],
    terraform: () => ({ state: async () => ({ instances: [{}] }) }),
  };
  const plans = [{ output_changes: { key: { actions: ["update"] }, id: { actions: ["no-op"] } } }];

  const deployed: string[] = [];
  expect(
    await followUp(project, { stack: origin, plans }, [], async ({ name }) => (deployed.push(name), { plans })),
  ).toEqual([]);
  expect(deployed).toEqual(["next", "last"]);
  expect(await followUp(project, { stack: origin, plans }, [])).toMatchObject([{ stack: "next" }]);
});
