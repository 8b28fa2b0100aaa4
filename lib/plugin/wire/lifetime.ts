const PARENT_CHECK_INTERVAL_MS = 250;

/** What `timeout`, CI runners and a closing terminal send to the whole process group. */
export const STOP_SIGNALS = ["SIGTERM", "SIGHUP"] as const;

/** Makes this process last exactly as long as the Terraform that started it. */
export function followParent(): void {
  // A signal reaches the whole process group. Terraform answers it with StopProvider, and then still needs our replies
  // to save what has been created.
  for (const signal of ["SIGINT", ...STOP_SIGNALS]) process.on(signal, () => {});

  // When Terraform dies, this process gets another parent. A closed connection is no sign, as gRPC closes idle ones.
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && process.exit(1), PARENT_CHECK_INTERVAL_MS).unref();
}
