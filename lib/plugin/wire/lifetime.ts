const PARENT_CHECK_INTERVAL_MS = 250;

/** Makes this process last exactly as long as the Terraform that started it. */
export function followParent(): void {
  // Ctrl-C reaches the whole process group. Terraform answers it with StopProvider, and then still needs our replies
  // to save what has been created.
  process.on("SIGINT", () => {});
  // The default action of these would skip the clean-up on exit.
  process.on("SIGTERM", () => process.exit(1));
  process.on("SIGHUP", () => process.exit(1));

  // A closed connection does not tell: gRPC drops idle ones and dials again. An orphan gets a new parent.
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && process.exit(1), PARENT_CHECK_INTERVAL_MS).unref();
}
