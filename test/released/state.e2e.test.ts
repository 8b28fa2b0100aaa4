import * as fs from "node:fs";
import * as path from "node:path";
import { useCloud } from "../support/cloud";
import { read, releases } from "./records";
import { synthReleasedStack } from "./subject";

describe.each(releases)("what release %s left", (release) => {
  const cloud = useCloud("terraform", { controlPlanes: false });

  test("its state opens whole, at the same addresses, and plans no change but to the records of the resets", async () => {
    const { deployment, emulator } = cloud;
    const text = read(release, "state.json").replaceAll("PROJECT", emulator.serviceName);
    fs.writeFileSync(path.join(deployment.root, "main.tfstate"), text);

    await synthReleasedStack(deployment).run("plan", "-refresh=false", "-out=saved.plan");
    const { resource_changes } = JSON.parse((await deployment.run("show", "-json", "saved.plan")).stdout);

    const stored = JSON.parse(text).resources.map(({ type, name, instances }) => [
      `${type}.${name}`,
      // A guard of 0.1.0 held a time, and now holds its reset's triggers.
      type === "terraform_data"
        ? { actions: [release === "0.1.0" ? "update" : "no-op"] }
        : { actions: ["no-op"], before: instances[0].attributes },
    ]);
    const planned = resource_changes.map(({ address, change }) => [address, change]);
    expect(Object.fromEntries(planned)).toMatchObject(Object.fromEntries(stored));
    const added = resource_changes.filter(({ address }) => !stored.some(([known]) => known === address));
    expect(added.map(({ type }) => type)).toEqual(Array(release === "0.1.0" ? 2 : 0).fill("ovhkube_reset_witness"));
  });
});
