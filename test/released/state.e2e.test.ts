import * as fs from "node:fs";
import * as path from "node:path";
import { useCloud } from "../support/cloud";
import { read, releases } from "./records";
import { synthReleasedStack } from "./subject";

describe.each(releases)("what release %s left", (release) => {
  const cloud = useCloud("terraform", { controlPlanes: false });

  test("its state opens whole, at the same addresses, and plans no change", async () => {
    const { deployment, emulator } = cloud;
    const text = read(release, "state.json").replaceAll("PROJECT", emulator.serviceName);
    fs.writeFileSync(path.join(deployment.root, "main.tfstate"), text);

    await synthReleasedStack(deployment).run("plan", "-refresh=false", "-out=saved.plan");
    const { resource_changes } = JSON.parse((await deployment.run("show", "-json", "saved.plan")).stdout);

    const stored = JSON.parse(text).resources.map(({ type, name, instances }) => [
      `${type}.${name}`,
      { actions: ["no-op"], before: type === "terraform_data" ? {} : instances[0].attributes },
    ]);
    const planned = resource_changes.map(({ address, change }) => [address, change]);
    expect(Object.fromEntries(planned)).toMatchObject(Object.fromEntries(stored));
    expect(planned).toHaveLength(stored.length);
  });
});
