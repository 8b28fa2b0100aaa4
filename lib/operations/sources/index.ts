import { type Project, type ProjectOptions, withProject } from "../project";
import type { SourceOptions } from "./options";
import { withRootModule } from "./root-module";

/** Runs `work` on the root module that the options name, or else on the cdktf project. */
export function withDeclarations<T>(
  options: SourceOptions & ProjectOptions,
  work: (project: Project) => Promise<T>,
): Promise<T> {
  const { rootModule } = options;
  return rootModule === undefined ? withProject(options, work) : withRootModule(rootModule, options, work);
}
