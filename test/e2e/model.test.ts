import { TerraformStack } from "cdktf";
import fc from "fast-check";
import { Fault } from "../../lib/emulator";
import { ROTATION, useCloud, WIPE } from "../support/cloud";
import { timesDone } from "../support/full-cluster";
import { mainStack } from "../support/main-stack";
import { addSentinels, SENTINEL } from "../support/sentinel";

// `npm run test:model` runs many more sequences. KUBECREDS_MODEL_SEED picks others.
const runs = Number(process.env.KUBECREDS_MODEL_RUNS ?? 1);
const seed = Number(process.env.KUBECREDS_MODEL_SEED ?? 20261);

const fault = fc.record({
  kind: fc.constantFrom(
    ...([
      "serverError",
      "rateLimit",
      "htmlError",
      "dropConnection",
      "lostReply",
      "busy",
      "lateStatus",
      "neverStatus",
      "errorStatus",
    ] as const),
  ),
  route: fc.constantFrom(ROTATION, WIPE, "PUT /kube/{kubeId}/nodepool/{nodePoolId}", "GET /kube/{kubeId}"),
});

/** What happens between two deploys. */
const round = fc.record({
  taintRotation: fc.boolean(),
  taintWipe: fc.boolean(),
  outside: fc.constantFrom(undefined, "rotation", "wipe"),
  size: fc.integer({ min: 1, max: 4 }),
  faults: fc.array(fault, { maxLength: 3 }),
});
const sequences = fc.sample(fc.array(round, { minLength: 6, maxLength: 8 }), { seed, numRuns: runs });

describe.each(sequences.map((rounds, index) => ({ rounds, index })))(
  `random sequence $index of seed ${seed}`,
  ({ rounds, index }) => {
    const cloud = useCloud(index % 2 ? "tofu" : "terraform", { controlPlanes: false });
    const stack = mainStack(cloud, {
      workload: false,
      more: (cluster) => addSentinels(TerraformStack.of(cluster), cluster),
    });
    const contents = () => cloud.deployment.attributes(SENTINEL).id;

    /** A deploy that meets faults may fail. The one after it may not. */
    async function deploy(faults: Fault[]) {
      const { emulator, deployment } = cloud;
      for (const each of faults) emulator.injectFault(each);
      const { code, output } = await deployment.attempt("apply", "-auto-approve");
      await emulator.settled();
      emulator.clearFaults();
      if (code !== 0 && faults.length === 0) throw new Error(output);
      if (code !== 0) await deployment.apply();
      return code === 0;
    }

    test("OVH sees exactly the resets that were asked for, and state always converges", async () => {
      const { emulator, deployment } = cloud;
      await stack.edit().apply();
      const model = { id: stack.kubeId(), rotations: 0, wipes: 0 };

      for (const step of rounds) {
        const contentsBefore = contents();
        if (step.outside === "rotation") await emulator.request("POST", `/kube/${model.id}/kubeconfig/reset`);
        if (step.outside === "wipe") await emulator.request("POST", `/kube/${model.id}/reset`, {});
        await emulator.settled();
        if (step.taintRotation) await deployment.run("taint", "ovhkube_kubeconfig_reset.rotate");
        if (step.taintWipe) await deployment.run("taint", "ovhkube_reset.wipe");
        model.rotations += Number(step.taintRotation);
        model.wipes += Number(step.taintWipe);
        stack.edit({ pool: { desiredNodes: step.size } });
        const inOneGo = await deploy(step.faults);

        expect({
          step,
          clusters: await emulator.request("GET", "/kube"),
          resets: [timesDone(emulator, ROTATION), timesDone(emulator, WIPE)],
          sizes: (await stack.get("/nodepool")).map((pool: any) => pool.currentNodes),
          plan: await deployment.plannedChanges(),
        }).toEqual({
          step,
          clusters: [model.id],
          resets: [model.rotations, model.wipes],
          sizes: [step.size],
          plan: [],
        });
        // After a wipe that a failed run did, it is refresh that finds real contents gone, with no signal.
        if (inOneGo || !step.taintWipe)
          expect({ step, lost: contents() !== contentsBefore }).toEqual({ step, lost: step.taintWipe });
      }
    });
  },
);
