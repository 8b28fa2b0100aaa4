// What OVH's guides said in February 2026, and no route of its Kubernetes API tells. Other regions are not judged.

const FREE_REGIONS = "GRA5 GRA7 GRA9 GRA11 SBG5 DE1 UK1 WAW1 SGP1 SYD1 BHS5 US-WEST-OR-1 US-EAST-VA-1".split(" ");
const THREE_ZONE_REGIONS = ["EU-WEST-PAR", "EU-SOUTH-MIL"];
const STANDARD_REGIONS = [...THREE_ZONE_REGIONS, "EU-WEST-RBX", "AP-SOUTH-MUM"];

export const ADMISSION_PLUGINS = ["AlwaysPullImages", "NodeRestriction"];
export const LOG_KINDS = ["audit"];
export const POOL_LIMITS = { minNodes: 100, nodes: 999, antiAffinityNodes: 5 };

/** The one plan that a region offers. */
export function planIn(region: string): "free" | "standard" | undefined {
  if (FREE_REGIONS.includes(region)) return "free";
  return STANDARD_REGIONS.includes(region) ? "standard" : undefined;
}

/** The zones of which a pool must name one. Empty where it must name none. */
export function zonesIn(region: string): string[] | undefined {
  if (THREE_ZONE_REGIONS.includes(region)) return ["a", "b", "c"].map((zone) => `${region.toLowerCase()}-${zone}`);
  return planIn(region) && [];
}
