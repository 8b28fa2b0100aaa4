import * as fs from "node:fs";
import * as path from "node:path";
import type { Release, ReleaseConfig } from "@cdktf/provider-helm/lib/release";
import { Fn, TerraformLocal } from "cdktf";
import { Construct } from "constructs";
import { prebuilt } from "../bindings/prebuilt";
import { literal } from "../core/literal";
import { writeInStackFolder } from "../core/synthesis";

const CHART_NAME = "kubecreds-manifests";
/** The objects travel as values, so Helm never takes a `{{` in them for a template. */
const CHART_FILES = {
  "Chart.yaml": `apiVersion: v2\nname: ${CHART_NAME}\nversion: 1.0.0\n`,
  "templates/objects.yaml": "{{- range .Values.objects }}\n---\n{{ toJson . }}\n{{- end }}\n",
};

/** Installs objects of any kind as a Helm release. Unlike `kubernetes_manifest`, that needs no cluster at plan. */
export function manifestRelease(
  scope: Construct,
  id: string,
  objects: object[],
  config: Omit<ReleaseConfig, "chart" | "values">,
): Release {
  const values = new TerraformLocal(scope, `${id}-values`, { objects: literal(objects) });
  return new prebuilt.Release(scope, id, {
    ...config,
    chart: chartOf(scope),
    values: [Fn.jsonencode(values.expression)],
  });
}

function chartOf(scope: Construct): string {
  writeInStackFolder(scope, CHART_NAME, (chart) => {
    fs.mkdirSync(path.join(chart, "templates"), { recursive: true });
    for (const [name, text] of Object.entries(CHART_FILES)) fs.writeFileSync(path.join(chart, name), text);
  });
  return `./${CHART_NAME}`;
}
