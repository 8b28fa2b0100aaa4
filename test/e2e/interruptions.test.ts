import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { TerraformStack } from "cdktf";
import { converge, ROTATION, useCloud, WIPE } from "../support/cloud";
import { timesDone } from "../support/full-cluster";
import { mainStack } from "../support/main-stack";
import { addSentinels, SENTINEL } from "../support/sentinel";

const CREATE = "POST /kube";
const CREATE_POOL = "POST /kube/{kubeId}/nodepool";

type Ending = "a timeout" | "Ctrl-C" | "a killed provider";

function scenario(engine: "terraform" | "tofu", ending: Ending) {
  const cloud = useCloud(engine, { controlPlanes: false });
  const stack = mainStack(cloud, {
    workload: false,
    more: (cluster) => addSentinels(TerraformStack.of(cluster), cluster),
  });
  const withTimeouts = (timeouts?: { default: string }) =>
    stack.edit({
      cluster: { deletionProtection: true, allowFullReset: true, timeouts },
      pool: { timeouts },
      rotations: { rotate: { timeouts } },
      wipes: { wipe: { timeouts } },
    });

  /** Runs an apply that ends while OVH is still working on a call to `route`. The work is left on hold. */
  async function interrupt(route: string, ...args: string[]) {
    const deployment = withTimeouts(ending === "a timeout" ? { default: "3s" } : undefined);
    await deployment.init();
    const hold = cloud.emulator.holdOperation(route);
    const { child, finished } = deployment.start("apply", "-auto-approve", ...args);
    await Promise.race([hold.started, finished.then(({ output }) => Promise.reject(new Error(output)))]);
    const polled = cloud.emulator.calls.length + 2;
    while (cloud.emulator.calls.length < polled && child.exitCode === null) await sleep(20);

    if (ending === "Ctrl-C") process.kill(-child.pid!, "SIGINT");
    if (ending === "a killed provider") {
      const providers = execFileSync("pgrep", ["-P", String(child.pid)], { encoding: "utf8" });
      for (const pid of providers.trim().split("\n")) process.kill(Number(pid), "SIGKILL");
    }
    const { code, output } = await finished;
    expect(code).not.toBe(0);
    withTimeouts();
    return { output, release: () => hold.release() };
  }
  return { cloud, stack, interrupt };
}

describe.each([
  ["a timeout", "terraform"],
  ["Ctrl-C", "tofu"],
] as const)("after %s, on %s", (ending, engine) => {
  const { cloud, stack, interrupt } = scenario(engine, ending);

  test("a protected cluster and its pool are in state, and the next apply resumes them", async () => {
    const first = await interrupt(CREATE);
    expect(first.output).toMatch(ending === "Ctrl-C" ? /Interrupted while waiting/ : /Timed out after 3s/);
    expect(await cloud.emulator.request("GET", "/kube")).toEqual([stack.kubeId()]);
    first.release();

    const second = await interrupt(CREATE_POOL);
    expect(cloud.deployment.stateText()).toContain((await stack.get("/nodepool"))[0].id);
    second.release();

    await converge(cloud.deployment);
    expect(cloud.writes()).toEqual([CREATE, CREATE_POOL]);
  });

  test("a rotation that is still running is waited for, even if it is asked for again", async () => {
    const replace = "-replace=ovhkube_kubeconfig_reset.rotate";
    const { release } = await interrupt(ROTATION, replace);
    const again = converge(cloud.deployment, replace);
    await sleep(3000);
    release();

    expect(await again).toContain("This plan resumes a kubeconfig reset");
    expect(cloud.writes()).toEqual([ROTATION]);
    expect(cloud.deployment.attributes("ovhkube_kubeconfig_reset.rotate")).toMatchObject({
      pending: null,
      fired: true,
    });
  });

  test("a wipe that finished meanwhile is not sent again, and signals no second loss", async () => {
    await cloud.emulator.request("PUT", `/kube/${stack.kubeId()}/ipRestrictions`, { ips: ["127.0.0.1/32"] });
    const { release } = await interrupt(WIPE, "-replace=ovhkube_reset.wipe");
    release();
    await cloud.emulator.settled();

    expect(await cloud.deployment.plannedChanges()).not.toContain(`replace ${SENTINEL}`);
    expect(await converge(cloud.deployment)).toContain("This plan resumes a full reset");
    expect(timesDone(cloud.emulator, WIPE)).toBe(1);
    expect(await stack.get("/ipRestrictions")).toEqual(["127.0.0.1/32"]);
  });
});

describe("after the provider is killed in mid-wait", () => {
  const { cloud, stack, interrupt } = scenario("terraform", "a killed provider");

  test.each([
    ["cluster", CREATE, "ovhkube_cluster"],
    ["pool", CREATE_POOL, "ovhkube_node_pool"],
  ])("the next apply names the %s that was left, and importing it converges", async (_noun, route, type) => {
    (await interrupt(route)).release();
    await cloud.emulator.settled();

    const output = await cloud.deployment.refused("apply", "-auto-approve");
    const [, id] = /import it with the id "([^"]+)"/.exec(output)!;
    const [name] = Object.keys(JSON.parse(cloud.deployment.configuration()).resource[type]);
    await cloud.deployment.run("import", `${type}.${name}`, id);
    expect(timesDone(cloud.emulator, route)).toBe(1);
  });

  test("a wipe is not repeated, and the plan says so", async () => {
    await converge(cloud.deployment);
    (await interrupt(WIPE, "-replace=ovhkube_reset.wipe")).release();
    await cloud.emulator.settled();

    expect(await converge(cloud.deployment)).toContain("The full reset does not fire");
    expect(timesDone(cloud.emulator, WIPE)).toBe(1);
    expect(await stack.get("/nodepool")).toHaveLength(1);
  });
});
