// Mistakes that the simulation must notice. Each wraps a resource, so none depends on how the provider is written.
import { fullReset as wipe } from "../../../../lib/provider/resources/wipe";
import { kubeconfigReset as rotation } from "../../../../lib/provider/resources/rotation";
import { resetWitness as witness } from "../../../../lib/provider/resources/witness";

/** The resource, with plan and update shown another prior state than the true one. */
const withPrior = (resource: any, change: (prior: any, config: any) => object) => ({
  ...resource,
  plan: (call) => resource.plan({ ...call, prior: call.prior && change(call.prior, call.config) }),
  update: (prior, call) => resource.update(change(prior, call.config), call),
});

/** The resource, with another result from refresh. */
const withRefresh = (resource: any, change: (found: any) => object) => ({
  ...resource,
  read: async (state, call) => change(await resource.read(state, call)),
});

const faults = {
  "a wipe that OVH did not carry out is sent again": {
    wipe: withPrior(wipe, (prior) =>
      prior.pending?.stage === "unsent" ? { ...prior, triggers: { generation: "other" }, settled_triggers: [] } : prior,
    ),
  },
  "refresh overwrites the recorded contents": {
    wipe: withRefresh(wipe, (found) => ({ ...found, contents_id: found.live_contents_id })),
  },
  // This one is in the wiring, which terraform.ts holds.
  "a guard stands in for the witness": {},
  "the witness never fires": {
    witness: withPrior(witness, (prior, { declaration_id }) => ({ ...prior, declaration_id })),
  },
  "the witness forgets the restrictions": {
    witness: withRefresh(witness, (found) =>
      found.restrictions_lost ? { ...found, ip_restrictions: [], restrictions_lost: false } : found,
    ),
  },
};

export type PlantedFault = keyof typeof faults;

export const resourcesWith = (fault?: PlantedFault) => ({ wipe, rotation, witness, ...(fault && faults[fault]) });
