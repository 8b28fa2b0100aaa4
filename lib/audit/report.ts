import type { Finding, SubjectRights } from "./audit";
import type { Status } from "./model";
import { placeOf } from "./private/findings";
import { nameOf, printable } from "./text";

export const BLIND_SPOTS = [
  'Tokens from "kubectl create token" leave no object. They work until their account is replaced: use "kubecreds revoke".',
  "Client certificates, the admin's among them, leave no lasting object. They work until the CA is rotated.",
  "The cloud's own IAM, such as OVH's, decides who can fetch a new admin kubeconfig.",
  "The OIDC issuer decides who is in a group. Other authorizers, and OpenShift's users and groups, are not read.",
  "Whoever could read a Secret, or Terraform's state, may have kept a copy.",
  "Nodes, and the code inside images and volumes, are not examined.",
];

/** One of the things that the cloud holds for a cluster. */
export interface Setting {
  readonly name: string;
  readonly value: string;
  /** Whether it is as declared, in words. */
  readonly verdict: string;
}

/** What `--json` prints. */
export interface AuditReport {
  readonly cluster: { readonly name: string; readonly host: string; readonly version: string };
  readonly auditedAt: string;
  /** Whether everything was checked, and all of it is explained. */
  readonly passed: boolean;
  readonly settings: Setting[];
  readonly subjects: SubjectRights[];
  readonly findings: Finding[];
  /** How many objects and settings have each status. */
  readonly counts: Record<Status, number>;
  readonly warnings: string[];
  readonly blindSpots: string[];
  readonly baseline: { readonly file: string; readonly newlyAccepted: Finding[] };
}

function subjectLines(subject: SubjectRights): string[] {
  return [
    nameOf(subject),
    ...subject.grants.flatMap(({ binding, role, rights, leadsToAdmin, status, source }) => [
      `  ${placeOf(binding.namespace)}, can ${rights}`,
      ...(leadsToAdmin.length > 0 ? [`    ! leads to admin: ${leadsToAdmin.join(", ")}`] : []),
      `    ${source ? `${status} (${source})` : "UNEXPLAINED"}: ${nameOf(binding)}, to ${nameOf(role)}`,
    ]),
  ];
}

export function findingLines(finding: Finding): string[] {
  const { problem, source, details } = finding;
  const headline = {
    unknown: "is not declared",
    changed: `differs from ${source}`,
    missing: `of ${source} is missing`,
  };
  return [`${nameOf(finding)} ${headline[problem]}`, ...details.map((detail) => `  - ${detail}`)];
}

function remedyLines({ command, advice }: Finding): string[] {
  return [...(command ? [`  $ ${command}`] : []), ...(advice ? [`  ${advice}`] : [])];
}

/** The findings come last, where a terminal leaves them in view. */
export function renderReport({
  cluster,
  auditedAt,
  settings,
  subjects,
  findings,
  counts,
  warnings,
  blindSpots,
}: AuditReport): string {
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [[`== ${title}`, ...lines].join("\n")] : [];
  const { unexplained, declared, accepted } = counts;
  const parts = [
    `Audit of ${cluster.name} (${cluster.host}, Kubernetes ${cluster.version}) at ${auditedAt}`,
    ...section("Who can do what, the most powerful first", subjects.flatMap(subjectLines)),
    ...section(
      "What no audit can see",
      blindSpots.map((spot) => `- ${spot}`),
    ),
    ...section(
      "Settings at OVH",
      settings.map(({ name, value, verdict }) => `${name}: ${value} (${verdict})`),
    ),
    ...section(
      "Unexplained",
      findings.flatMap((finding) => [...findingLines(finding), ...remedyLines(finding)]),
    ),
    ...section("Warnings", warnings),
    `${unexplained > 0 ? `${unexplained} unexplained` : "Nothing is unexplained"}. ` +
      `Explained: ${declared} declared, ${counts.default} Kubernetes defaults, ${accepted} accepted in the baseline.`,
  ];
  return printable(parts.join("\n\n"));
}
