import { Diagnostics } from "../../../plugin/diagnostics";

const OVERRIDE = "OVHKUBE_IGNORE_CATALOGUE";

/** Refuses what OVH is known not to offer. Its offer may grow before our knowledge does, so there is a way past. */
export function notOnOffer(diagnostics: Diagnostics, attribute: string, detail: string): void {
  const summary = "OVH does not offer this";
  if (process.env[OVERRIDE] === "1") diagnostics.warn(summary, detail, [attribute]);
  else diagnostics.error(summary, `${detail} If OVH's offer has changed, set ${OVERRIDE}=1.`, [attribute]);
}
