// The other tests run on the caller's Node, with cdktf's command. These fetch a Node, and so are for a full run.
import * as path from "node:path";
import { installPackage } from "../../lib/emulator/tools/conda";
import { name, version } from "../../package.json";
import { describeInFullRun } from "../support/full";
import { UserCloud } from "./user-cloud";
import { firstBlock, repository, UserProject } from "./user-project";

// cdktf's command has a native module, which it ships ready built only up to Node 22.
describeInFullRun.each([
  { node: 22, command: "cdktf" },
  { node: 24, command: "cdktn" },
])("on Node $node, with the $command command", ({ node, command }) => {
  let project: UserProject;
  let cloud: UserCloud | undefined;

  beforeAll(async () => {
    project = await UserProject.create();
    const prefix = await installPackage(`nodejs=${node}`, `Node ${node}`);
    project.env.PATH = [path.join(prefix, "bin"), project.env.PATH].join(path.delimiter);
    await project.npm("pack", "--ignore-scripts", repository);
    await project.npm(
      "install",
      `./${name}-${version}.tgz`,
      ...(command === "cdktn" ? ["cdktn@^0.24", "cdktn-cli@^0.24"] : []),
    );
    project.borrow("tsx", ".bin/tsx", ...(command === "cdktf" ? ["cdktf-cli", ".bin/cdktf"] : []));
    project.write("cdktf.json", firstBlock("docs/tutorial.md", "json"));
  });

  afterAll(async () => {
    await cloud?.stop();
    project?.remove();
  });

  test("the README's example is deployed, rotated and destroyed", async () => {
    const example = firstBlock("README.md", "ts")
      .replace('from "cdktf";', `from "${command}";`)
      .replace('region: "GRA11"', 'region: "GRA11", deletionProtection: false');
    project.write("main.ts", example);
    expect(await project.run("node --version")).toMatch(new RegExp(`^v${node}\\.`));
    cloud = await UserCloud.start(project, "npx kubecreds");

    const tooEarly = await project.start("npx kubecreds audit").finished;
    expect(tooEarly).toEqual({ code: 1, output: expect.stringContaining(`Run "npx ${command} deploy prod"`) });

    await project.run(`npx ${command} deploy --auto-approve`);
    expect(await cloud.rotations()).toBe(0);
    await cloud.expectRotation("npx kubecreds rotate --yes");
    await project.run(`npx ${command} destroy --auto-approve`);
    expect(await cloud.clusterIds()).toEqual([]);
  });
});
