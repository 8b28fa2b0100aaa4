import { runApp } from "./support/fresh-node";
import { median } from "./support/rounds";
import { ratioRow, type Row } from "./support/row";

const ROUNDS = 21;

/** Loading cdktf and then the package, against cdktf alone. Node's own start counts for neither. */
export function measureLoad(): Row[] {
  return ["require", "import"].map((syntax) => {
    const rounds = Array.from({ length: ROUNDS }, () =>
      runApp<{ cdktfMs: number; bothMs: number }>("load.mjs", syntax),
    );
    const bothMs = median(rounds.map((round) => round.bothMs));
    const cdktfMs = median(rounds.map((round) => round.cdktfMs));
    return ratioRow(`Loading cdktf and the package / cdktf alone, by \`${syntax}\``, bothMs, cdktfMs, 1.2);
  });
}
