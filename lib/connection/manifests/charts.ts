import { createHash } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import { Construct } from "constructs";
import { perStack } from "../../core/per-stack";
import { writeInStackFolder } from "../../core/stack-file";

const FOLDER = "kubecreds-charts";
export const CHART_VERSION = "1.0.0";

/** The annotation that tells Helm whether to `keep` an object. */
export const POLICY = "helm.sh/resource-policy";

/** Uninstalling passes over a document with any policy at all, so one that says `delete` is hidden in a list. */
const DOCUMENT = `{{ if contains \`"${POLICY}":"delete"\` $json -}}
{"apiVersion":"v1","kind":"List","items":[{{ $json }}]}
{{- else }}{{ $json }}{{ end }}`;

/** Each object travels as JSON text in a value, so Helm never takes a `{{` in it for a template. */
const OBJECTS_TEMPLATE = `{{- range $json := .Values.objects }}
---
${DOCUMENT}
{{- end }}
`;

/** A file's name is its digest, so a saved plan can never install another text than the one that it showed. */
const CRDS_TEMPLATE = `{{- range $name, $digest := omit .Values "global" }}
{{- $json := $.Files.Get (print $digest ".json") | required (print $name " has changed since the plan. Plan again.") }}
---
${DOCUMENT}
{{- end }}
`;

/**
 * The charts of every `Manifests` in a stack. CRDs are large, so they are files of a subchart and not values. That keeps
 * them out of plans and state, and Helm records no subchart, so they count only once against its limit on a release.
 */
export class Charts {
  public static readonly OBJECTS = `./${FOLDER}/objects`;
  public static readonly DEFINITIONS = `./${FOLDER}/definitions`;

  public static of(scope: Construct): Charts {
    return perStack(scope, "charts", () => {
      const charts = new Charts();
      writeInStackFolder(scope, FOLDER, (folder) => charts.write(folder));
      return charts;
    });
  }

  private readonly crds = new Map<string, string>();

  /** Gives the digest by which a release of `DEFINITIONS` asks for this CRD. */
  public addCrd(json: string): string {
    const digest = createHash("sha256").update(json).digest("hex").slice(0, 32);
    this.crds.set(digest, json);
    return digest;
  }

  private write(folder: string): void {
    fs.rmSync(folder, { recursive: true, force: true });
    const subchart = path.join(folder, "definitions", "charts", "crds");
    writeChart(path.join(folder, "objects"), OBJECTS_TEMPLATE);
    writeChart(path.join(folder, "definitions"), OBJECTS_TEMPLATE);
    writeChart(subchart, CRDS_TEMPLATE);
    for (const [digest, json] of this.crds) fs.writeFileSync(path.join(subchart, `${digest}.json`), json);
  }
}

function writeChart(folder: string, template: string): void {
  fs.mkdirSync(path.join(folder, "templates"), { recursive: true });
  const description = `apiVersion: v2\nname: ${path.basename(folder)}\nversion: ${CHART_VERSION}\n`;
  fs.writeFileSync(path.join(folder, "Chart.yaml"), description);
  fs.writeFileSync(path.join(folder, "templates", "objects.yaml"), template);
}
