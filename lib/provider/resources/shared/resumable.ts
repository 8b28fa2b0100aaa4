import { Diagnostics, messageOf } from "../../../plugin/diagnostics";
import { bool, computed, nullable, optional, string } from "../../../plugin/schema";

export const resumable = optional(
  bool,
  "Report a creation that OVH accepted but has not finished as a warning, so that Terraform does not taint it and " +
    "the next apply resumes it. Pair it with a postcondition on `self.pending == null`, as the constructs do.",
);

export const pending = computed(nullable(string), "The operation that the next apply resumes, if any.");

interface Creation {
  readonly config: { readonly resumable: boolean | null };
  readonly diagnostics: Diagnostics;
}

/**
 * Reports that a creation stopped after its checkpoint. An error would taint the resource, and Terraform would then
 * destroy what is still being built, or `prevent_destroy` would block every later plan.
 */
export function reportUnfinished(error: unknown, { config, diagnostics }: Creation, whenTainted?: string): object {
  if (!config.resumable) {
    const advice = whenTainted ?? "It is saved in state as tainted: untaint it, and the next apply resumes the wait.";
    throw new Error(`${messageOf(error)}\n\n${advice}`);
  }
  diagnostics.warn("Not finished", messageOf(error));
  return {};
}
