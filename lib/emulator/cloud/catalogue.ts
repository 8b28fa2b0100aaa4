import type { Behaviour } from "../behaviour";

/** The minor versions that a cluster may run, oldest first. */
export const versions = ["1.31", "1.32", "1.33", "1.34", "1.35"] as const;

export function offeredVersions({ oldestVersion }: Behaviour): readonly string[] {
  return versions.slice(oldestVersion === "withdrawn" ? 1 : 0);
}

export const regionsByPlan = {
  free: "GRA5 GRA7 GRA9 GRA11 SBG5 DE1 UK1 WAW1 SGP1 SYD1 BHS5 US-WEST-OR-1 US-EAST-VA-1".split(" "),
  standard: ["EU-WEST-PAR", "EU-SOUTH-MIL", "EU-WEST-RBX", "RBX-A", "AP-SOUTH-MUM"],
};

export const regions = Object.values(regionsByPlan).flat();

export const admissionPlugins = ["AlwaysPullImages", "NodeRestriction"] as const;

/** The zones that a pool must choose from: none outside the three-zone regions. */
export function zonesOf(region: string): string[] {
  const hasZones = ["EU-WEST-PAR", "EU-SOUTH-MIL"].includes(region);
  return hasZones ? ["a", "b", "c"].map((zone) => `${region.toLowerCase()}-${zone}`) : [];
}

// A sample of OVH's range: each name ends in its gigabytes of memory.
const coresByFlavor = {
  "b2-7": 2,
  "b2-15": 4,
  "b2-30": 8,
  "b3-8": 2,
  "b3-16": 4,
  "b3-32": 8,
  "b3-64": 16,
  "c2-7": 2,
  "c3-4": 2,
  "c3-8": 4,
  "c3-16": 8,
  "d2-4": 2,
  "d2-8": 4,
  "r2-15": 2,
  "r3-16": 2,
  "r3-32": 4,
  "t1-45": 8,
};

export const flavors = Object.entries(coresByFlavor).map(([name, vCPUs]) => ({
  name,
  category: name[0],
  state: "available",
  vCPUs,
  ram: Number(name.split("-")[1]),
  gpus: name.startsWith("t") ? 1 : 0,
}));
