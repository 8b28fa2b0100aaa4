import { dependable, ITerraformDependable, TerraformResource } from "cdktf";

export function addDependencies(resource: TerraformResource, dependencies: ITerraformDependable[] = []): void {
  if (dependencies.length > 0) resource.dependsOn = [...(resource.dependsOn ?? []), ...dependencies.map(dependable)];
}
