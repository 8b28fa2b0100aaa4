import { acceptingAll } from "../../lib/audit/accept";
import { parseBaseline, renderBaseline } from "../../lib/audit/baseline";
import { declaredByChart, manifestsIn } from "../../lib/audit/declared";
import { auditOf, named, object } from "./cluster";

const TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount";
const spec = (): any => ({
  containers: [
    {
      name: "agent",
      image: "example.test/agent:1",
      args: ["--a", "--b"],
      env: [{ name: "PASSWORD", value: "hunter2" }],
      securityContext: { privileged: true },
      volumeMounts: [{ name: "data", mountPath: "/data", readOnly: true }],
    },
  ],
  volumes: [{ name: "data", configMap: { name: "data" } }],
});
type Edit = (container: any, pod: any) => unknown;
function edited(edit: Edit, pod = spec()) {
  edit(pod.containers[0], pod);
  return pod;
}
const ownedBy = (uid: string) => ({ ownerReferences: [{ uid, controller: true }] });
const template = (kind: string, pod = spec(), metadata = {}, more = {}) =>
  object(kind, "app/agent", { metadata: { uid: kind, ...metadata }, spec: { template: { spec: pod } }, ...more });
const daemonSet = template("DaemonSet");

/** As the controller, the scheduler and the API server leave it. */
function pod(edit: Edit = () => {}, owner = "DaemonSet", metadata = {}) {
  const admitted = edited((container, all) => {
    container.imagePullPolicy = "Always";
    container.volumeMounts.push({ name: "kube-api-access-x", mountPath: TOKEN_PATH, readOnly: true });
    const sources = [{ serviceAccountToken: { path: "token" } }, { configMap: { name: "kube-root-ca.crt" } }];
    all.volumes.push({ name: "kube-api-access-x", projected: { sources } });
    Object.assign(all, { nodeName: "n", priority: 0, imagePullSecrets: [{ name: "a" }], tolerations: [{ key: "a" }] });
  });
  return object("Pod", "app/agent-x", { metadata: { ...ownedBy(owner), ...metadata }, spec: edited(edit, admitted) });
}

const run = { exec: { command: ["sh"] } };
const EDITS: [string, Edit][] = [
  ["image", (container) => (container.image = "example.test/agent:2")],
  ["command", (container) => (container.command = ["sh"])],
  ["args", (container) => container.args.reverse()],
  ["postStart", (container) => (container.lifecycle = { postStart: run })],
  ["preStop", (container) => (container.lifecycle = { preStop: run })],
  ["livenessProbe", (container) => (container.livenessProbe = run)],
  ["startupProbe", (container) => (container.startupProbe = { httpGet: { host: "a.test" } })],
  ["env.LD_PRELOAD", (container) => container.env.push({ name: "LD_PRELOAD", value: "/a" })],
  ["env.PASSWORD", (container) => container.env.push({ name: "PASSWORD", value: "other" })],
  ["envFrom", (container) => (container.envFrom = [{ secretRef: { name: "a" } }])],
  ["workingDir", (container) => (container.workingDir = "/data")],
  ["readOnly", (container) => (container.volumeMounts[0].readOnly = false)],
  ["runAsUser", (container) => (container.securityContext.runAsUser = 0)],
  ["hostPorts", (container) => (container.ports = [{ containerPort: 22, hostPort: 2222 }])],
  ["volumes.data", (_, all) => (all.volumes[0].configMap.name = "other")],
  [
    "volumes.kube-api-access-y",
    (_, all) => all.volumes.unshift({ name: "kube-api-access-y", secret: { secretName: "a" } }),
  ],
  ["initContainers", (_, all) => (all.initContainers = [{ name: "a", image: "a" }])],
  ["ephemeralContainers", (_, all) => (all.ephemeralContainers = [{ name: "a", image: "a" }])],
  ["hostNetwork", (_, all) => (all.hostNetwork = true)],
  ["hostAliases", (_, all) => (all.hostAliases = [{ ip: "192.0.2.1", hostnames: ["a"] }])],
  ["dnsConfig", (_, all) => (all.dnsConfig = { nameservers: ["192.0.2.1"] })],
  ["aLaterField", (_, all) => (all.aLaterField = "a")],
];

describe.each(EDITS)("an edit of %s", (field, edit) => {
  const changed = (kind: string) => [
    { kind, problem: "changed", details: expect.arrayContaining([expect.stringContaining(field)]) },
  ];

  test("shows in a declared workload", () => {
    expect(auditOf([template("DaemonSet", edited(edit))], [daemonSet]).findings).toMatchObject(changed("DaemonSet"));
  });

  test("shows in a Pod that names it as owner", () => {
    expect(auditOf([daemonSet, pod(edit)], [daemonSet]).findings).toMatchObject(changed("Pod"));
  });

  test("shows in an accepted workload, and can be accepted", () => {
    const live = [template("DaemonSet", edited(edit))];
    const baselineOf = (objects) => parseBaseline(renderBaseline(acceptingAll(auditOf(objects).verdicts)), "b");
    expect(auditOf(live, [], { baseline: baselineOf([daemonSet]) }).findings).toMatchObject(changed("DaemonSet"));
    expect(auditOf(live, [], { baseline: baselineOf(live) }).findings).toEqual([]);
  });
});

test("neither the report nor the baseline holds a variable's value or an argument", () => {
  const { findings, verdicts } = auditOf(
    [daemonSet],
    [
      template(
        "DaemonSet",
        edited((each) => (each.env = each.args = [])),
      ),
    ],
  );
  expect(JSON.stringify(findings) + renderBaseline(acceptingAll(verdicts))).not.toMatch(/hunter2|--b/);
  expect(findings[0].details).toContain("has gained pod.containers.agent.env.PASSWORD (value not shown)");
  expect(named({ findings } as any)).toEqual(["changed DaemonSet agent"]);
});

test("a template's placement, labels and requests for a sidecar count, and a restart does not", () => {
  const findingsWith = (change: object) => {
    const live = { ...daemonSet, spec: { template: { spec: spec(), ...change } } };
    return auditOf([live], [daemonSet]).findings.length;
  };
  expect(findingsWith({ spec: { ...spec(), nodeName: "a" } })).toBe(1);
  expect(findingsWith({ metadata: { labels: { trusted: "yes" } } })).toBe(1);
  expect(findingsWith({ metadata: { annotations: { "vault.hashicorp.com/agent-inject": "true" } } })).toBe(1);
  expect(findingsWith({ metadata: { annotations: { "kubectl.kubernetes.io/restartedAt": "now" } } })).toBe(0);
});

describe("a declared workload that the API server stored otherwise", () => {
  const fromChart = (edit: Edit) => ({
    declared: declaredByChart("main", "helm_release.a", [template("DaemonSet", edited(edit))]),
  });
  const outcome = ({ findings }) => findings.map(({ problem, command }) => [problem, Boolean(command)]);

  test("is explained if the chart only misplaces a security setting", () => {
    const misplace: Edit = (container, all) => {
      container.securityContext.fsGroup = 1;
      all.securityContext = { enabled: true, readOnlyRootFilesystem: true };
    };
    expect(auditOf([daemonSet], [], fromChart(misplace)).findings).toEqual([]);
  });

  test("cannot be checked if it only lacks a field, and is changed if it has gained one too", () => {
    const chart = fromChart((container) => (container.imagePullSecrets = [{ name: "a" }]));
    expect(outcome(auditOf([daemonSet], [], chart))).toEqual([["unchecked", false]]);
    const withCommand = edited((container) => (container.command = ["sh"]));
    expect(outcome(auditOf([template("DaemonSet", withCommand)], [], chart))).toEqual([["changed", true]]);
  });

  const addVariable: Edit = (container) => container.env.push({ name: "PROXY", value: "a" });
  const under = (resource: string, edit: Edit, more = {}) => {
    const webhooks = [{ name: "a", rules: [{ operations: ["CREATE"], resources: [resource] }] }];
    const webhook = object("MutatingWebhookConfiguration", "policy", { webhooks });
    return auditOf([template("DaemonSet", edited(edit)), webhook], [daemonSet, webhook], more);
  };

  test.each<[string, Edit, [string, boolean]]>([
    ["daemonsets", addVariable, ["unchecked", false]],
    ["daemonsets", (container) => (container.image = "other"), ["changed", true]],
    ["pods", addVariable, ["changed", true]],
  ])("under a webhook for %s, case %#", (resource, edit, expected) => {
    expect(outcome(under(resource, edit))).toEqual([expected]);
  });

  test("passes with a warning under a baseline of 0.2.0, unless it runs something else", () => {
    const baseline = parseBaseline("accepted: [{kind: ServiceAccount, namespace: app, name: a}]", "b");
    expect(under("daemonsets", addVariable, { baseline })).toMatchObject({
      findings: [],
      warnings: [expect.stringMatching(/does not yet cover .*--accept-only DaemonSet\/app\/agent$/)],
    });
    for (const [field, edit] of EDITS.filter(([name]) =>
      ["command", "args", "postStart", "initContainers"].includes(name),
    )) {
      expect([field, outcome(under("daemonsets", edit, { baseline }))]).toEqual([field, [["unchecked", false]]]);
    }
  });
});

test.each([
  ["postgresql.cnpg.io/v1", "unchecked"],
  ["cluster.x-k8s.io/v1beta2", "unchecked"],
  ["apps/v1", "unknown"],
  ["rbac.authorization.k8s.io/v1", "unknown"],
])("an object whose owner is of %s is %s", (apiVersion, problem) => {
  const ownerReferences = [{ apiVersion, kind: "Cluster", name: "db", uid: "1" }];
  const [finding] = auditOf([template("StatefulSet", spec(), { ownerReferences })]).findings;
  expect([finding.problem, Boolean(finding.command)]).toEqual([problem, problem === "unknown"]);
});

describe("what its owner made", () => {
  const problems = (live: any[], declared = [live[0]]) =>
    auditOf(live, declared).findings.map(({ problem }) => problem);
  const otherImage: Edit = (container) => (container.image = "example.test/other:1");

  test("is explained by it", () => expect(problems([daemonSet, pod()])).toEqual([]));

  test("may have a StatefulSet's claim, but only its own", () => {
    const set = template("StatefulSet");
    set.spec.volumeClaimTemplates = [{ metadata: { name: "disk" } }];
    const claiming = (claimName: string) =>
      pod((_, all) => all.volumes.push({ name: "disk", persistentVolumeClaim: { claimName } }), "StatefulSet");
    expect(problems([set, claiming("disk-agent-x")])).toEqual([]);
    expect(problems([set, claiming("payroll")])).toEqual(["changed"]);
  });

  test("may have an indexed Job's number", () => {
    const numbered = (variable: object) =>
      pod((each) => each.env.push({ name: "JOB_COMPLETION_INDEX", ...variable }), "Job");
    expect(problems([template("Job"), numbered({ valueFrom: { fieldRef: { fieldPath: "a" } } })])).toEqual([]);
    expect(problems([template("Job"), numbered({ valueFrom: { secretKeyRef: { name: "a" } } })])).toEqual(["changed"]);
  });

  test("may have the AppArmor profile that an annotation asks for", () => {
    const annotated = template("DaemonSet");
    const annotations = { "container.apparmor.security.beta.kubernetes.io/agent": "unconfined" };
    annotated.spec.template.metadata = { annotations };
    const unconfine: Edit = (each) => (each.securityContext.appArmorProfile = { type: "Unconfined" });
    expect(problems([annotated, pod(unconfine, "DaemonSet", { annotations })])).toEqual([]);
    expect(problems([daemonSet, pod(unconfine, "DaemonSet", { annotations })])).toEqual(["changed"]);
  });

  test("may have OpenShift's constraints, but no further capability", () => {
    const project = object("Namespace", "app", {
      metadata: { annotations: { "openshift.io/sa.scc.uid-range": "1/1" } },
    });
    const constrained = (capabilities: object) =>
      pod((each, all) => {
        Object.assign(each.securityContext, { runAsUser: 1, capabilities });
        all.securityContext = { fsGroup: 1 };
      });
    expect(problems([daemonSet, project, constrained({ drop: ["ALL"] })])).toEqual([]);
    expect(problems([daemonSet, project, constrained({ add: ["SYS_ADMIN"] })])).toEqual(["changed"]);
    expect(problems([daemonSet, constrained({ drop: ["ALL"] })])).toEqual(["changed"]);
  });

  test("may still be stopping after a restart", () => {
    const emptied = template("ReplicaSet", spec(), ownedBy("Deployment"));
    emptied.spec.replicas = 0;
    expect(problems([template("Deployment"), emptied, pod(undefined, "ReplicaSet")])).toEqual([]);
    expect(problems([template("Deployment"), emptied, pod(otherImage, "ReplicaSet")])).toEqual(["changed"]);
  });

  test("cannot be checked during a rollout", () => {
    const status = { observedGeneration: 2, currentNumberScheduled: 2, updatedNumberScheduled: 1 };
    const rolling = template("DaemonSet", spec(), { generation: 2 }, { status });
    const [finding] = auditOf([rolling, pod(otherImage)], [daemonSet]).findings;
    expect(finding).toMatchObject({ problem: "unchecked", reason: expect.stringMatching(/^An earlier version/) });
    expect(finding.command).toBeUndefined();
  });

  describe("where a webhook applies", () => {
    const injector = (more = {}) =>
      object("MutatingWebhookConfiguration", "mesh", {
        webhooks: [{ name: "a", rules: [{ operations: ["CREATE"], resources: ["pods"] }], ...more }],
      });
    const under = (webhook: object, edit: Edit) => problems([daemonSet, webhook, pod(edit)], [daemonSet, webhook]);
    const inject: Edit = (container, all) => {
      container.image = "mirror.test/cache/agent:1@sha256:00";
      container.env.push({ name: "ROLE", value: "a" });
      all.containers.push({ name: "proxy", image: "proxy:1" });
      all.volumes.push({ name: "certs", emptyDir: {} });
    };

    test("may gain a sidecar", () => expect(under(injector(), inject)).toEqual([]));

    test("but not where the webhook passes it over", () => {
      expect(under(injector({ namespaceSelector: { matchLabels: { mesh: "on" } } }), inject)).toEqual(["changed"]);
    });

    test("may not change its image", () => expect(under(injector(), otherImage)).toEqual(["changed"]));

    test("cannot be checked if it reaches further into its node", () => {
      const mountNode: Edit = (_, all) => all.volumes.push({ name: "root", hostPath: { path: "/" } });
      expect(under(injector(), mountNode)).toEqual(["unchecked"]);
    });
  });
});

test("a manifest is read as Kubernetes reads it", () => {
  const yaml =
    "kind: Pod\nmetadata: {name: a}\nspec: {args: [02:30, 1:02:03.5, 2026-01-01, ., e5], hostPID: yes, a: 1, a: 0644}";
  expect(manifestsIn(yaml, "app")[0].spec).toEqual({
    args: ["02:30", "1:02:03.5", "2026-01-01", ".", "e5"],
    hostPID: true,
    a: 420,
  });
});
