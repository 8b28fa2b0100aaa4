import * as fs from "node:fs";
import * as path from "node:path";
import { acceptingAll, inCurrentFormat } from "../../lib/audit/accept";
import { audit } from "../../lib/audit/audit";
import { parseBaseline, renderBaseline } from "../../lib/audit/baseline";
import { defaultObjects } from "../../lib/audit/defaults";
import { account, auditOf, binding, builtIn, group, named, object, role, rule } from "./cluster";

const addOns = [
  role("calico", [rule("get list", "nodes")]),
  binding("calico", "calico", account("kube-system/calico")),
  object("ServiceAccount", "kube-system/calico"),
];
const textOf = ({ verdicts }) => renderBaseline(acceptingAll(verdicts));
const accept = (objects: any[]) => textOf(auditOf(objects));
const against = (text: string, objects: any[]) => auditOf(objects, [], { baseline: parseBaseline(text, "base.yaml") });

test("it is sorted and readable, whatever the order of the lists", () => {
  expect(accept(addOns.toReversed())).toBe(accept(addOns));
  expect(accept(addOns).replace(/^#.*\n/gm, "")).toBe(`format: 2
accepted:
  - kind: ClusterRole
    name: calico
    rules:
      - verbs: [get, list]
        apiGroups: [""]
        resources: [nodes]
  - kind: ClusterRoleBinding
    name: calico
    roleRef:
      kind: ClusterRole
      name: calico
    subjects:
      - kind: ServiceAccount
        name: calico
        namespace: kube-system
  - kind: ServiceAccount
    namespace: kube-system
    name: calico
`);
});

test("a later change to what it accepts is unexplained again", () => {
  expect(named(against(accept(addOns), addOns))).toEqual([]);
  const { findings } = against(accept(addOns), [...addOns, role("calico", [rule("get list", "nodes secrets")])]);
  expect(findings).toMatchObject([{ problem: "changed", source: "base.yaml" }]);
  expect(findings[0].details).toEqual(["has gained the right to get secrets", "has gained the right to list secrets"]);
});

test("accepting again keeps what is there, and drops what is gone", () => {
  const guard = object("ValidatingAdmissionPolicyBinding", "guard", { spec: { policyName: "guard" } });
  const result = against(accept([...addOns, guard]), addOns.slice(1));
  expect(named(result)).toEqual(["missing ValidatingAdmissionPolicyBinding guard"]);
  expect(textOf(result)).toBe(accept(addOns.slice(1)));
});

test("it can accept a default that was edited or deleted", () => {
  const edited = { ...builtIn("ClusterRoleBinding", "system:discovery"), subjects: [] };
  const objects = [
    ...defaultObjects(34).filter(({ metadata }) => !/:(discovery|basic-user)$/.test(metadata.name)),
    edited,
  ];
  const first = audit({ version: "v1.34.0", objects });
  expect(first.findings).toHaveLength(4);
  const text = textOf(first);
  const second = audit({ version: "v1.34.0", objects, baseline: parseBaseline(text, "b") });
  expect(second.findings).toEqual([]);
  expect(textOf(second)).toBe(text);
});

test.each(["123", "true", "null", "<<", "*", "a: b #c", " a\n\n b ", "\u001b[2J\u009b\u0085", "\u202e\u{1f600}"])(
  "the name %j comes back from a file in plain ASCII",
  (name) => {
    const objects = [role(name, [rule("get", name)]), binding(name, name, group(name))];
    expect(accept(objects)).toMatch(/^[\n -~]*$/);
    expect(against(accept(objects), objects).findings).toEqual([]);
  },
);

test("line ends and comments change nothing, and an empty file accepts nothing", () => {
  expect(named(against(accept(addOns).replaceAll("\n", " # reviewed\r\n\r\n"), addOns))).toEqual([]);
  for (const text of ["", "# none\n", "accepted:\n", 'format: "2"\naccepted: []'])
    expect(named(against(text, addOns))).toHaveLength(3);
});

test.each([
  ["apiVersion: v1\nkind: Config", "base.yaml is not a baseline"],
  ["accepted: []\n---\naccepted: []", "holds several YAML documents"],
  ["accepted:\n  - kind: [", "base.yaml, line 2: not valid YAML"],
  ["format: 3\naccepted: []", 'has a "format" other than 2'],
  ["accepted: [a]", 'item 1 of "accepted" is not a mapping'],
  ["accepted: [{kind: Rol, name: a}]", "has the kind Rol, which an audit does not look at"],
  [
    "accepted: [{kind: ClusterRole, name: 1}]",
    "has a bad name (Invalid input: expected string, received number; put it in quotes)",
  ],
  ["accepted: [{kind: Role, name: a}]", "needs a namespace"],
  ["accepted: [{kind: ClusterRole, name: a, namespace: b}]", "has a namespace, but a ClusterRole is in none"],
  [
    "accepted: [{kind: ClusterRole, name: a, rules: [{verbs: get}]}]",
    "has a bad rules.0.verbs (Invalid input: expected array",
  ],
  ["accepted: [{kind: ClusterRole, name: a, rules: [{verb: [get]}]}]", 'has a bad rules.0 (Unrecognized key: "verb")'],
  ["accepted: [{kind: ClusterRole, name: a, subjects: [{kind: User}]}]", "has a bad subjects.0.name"],
  ["accepted: [{kind: ClusterRole, name: a, absent: false}]", "has a bad absent"],
  ["accepted: [{kind: ClusterRoleBinding, name: a}]", 'needs a "roleRef"'],
  ["accepted: [{kind: ClusterRole, name: a}, {kind: ClusterRole, name: a}]", "lists ClusterRole a twice"],
])("%j is refused", (text, message) => {
  expect(() => parseBaseline(text, "base.yaml")).toThrow(message);
});

describe("a baseline that release 0.2.0 wrote", () => {
  // The release's own command wrote it, for these objects as a real API server listed them.
  const read = (name: string) => fs.readFileSync(path.join(__dirname, "baseline-0.2.0", name), "utf8");
  const text = read("baseline.yaml");
  const objects = () => JSON.parse(read("objects.json"));
  const edited = (edit: (container: any) => unknown) => {
    const all = objects().filter(({ kind }) => kind !== "Pod");
    edit(all.find(({ kind }) => kind === "DaemonSet").spec.template.spec.containers[0]);
    return all;
  };
  const withHook = edited((container) => (container.lifecycle = { postStart: { exec: { command: ["sh"] } } }));

  test("still explains an unchanged cluster, and says what it does not cover", () => {
    expect(against(text, objects())).toMatchObject({
      findings: [],
      warnings: [expect.stringMatching(/does not yet cover .*--accept-only DaemonSet\/kube-system\/canal$/)],
    });
  });

  test("is accepted again as a finding, so that the user sees what is written", () => {
    const baseline = inCurrentFormat(parseBaseline(text, "b"));
    expect(named(auditOf(objects(), [], { baseline }))).toEqual(["unknown DaemonSet canal"]);
  });

  test("still shows another command, and shows a new hook once it is accepted again", () => {
    expect(
      named(
        against(
          text,
          edited((container) => (container.command = ["sh"])),
        ),
      ),
    ).toEqual(["changed DaemonSet canal"]);
    const renewed = textOf(against(text, objects()));
    expect(against(renewed, objects())).toMatchObject({ findings: [], warnings: [] });
    expect(named(against(renewed, withHook))).toEqual(["changed DaemonSet canal"]);
  });
});
