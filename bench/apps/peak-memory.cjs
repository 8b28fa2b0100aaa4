// Preloaded into the provider: adds a line with the process's peak resident memory, in kibibytes, to a file.
// `resourceUsage().maxRSS` will not do, as it carries over Terraform's own from before the exec.
const fs = process.getBuiltinModule("node:fs");

process.on("exit", () => {
  const [, peak] = /VmHWM:\s*(\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"));
  fs.appendFileSync(process.env.PEAK_MEMORY_FILE, `${peak}\n`);
});
