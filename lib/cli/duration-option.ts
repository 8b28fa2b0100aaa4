import { InvalidArgumentError, Option } from "commander";
import { durationMs } from "../rules/duration";

/** A flag that takes a duration such as `90d`, and gives milliseconds. */
export function durationOption(flags: string, description: string, { zero = false } = {}): Option {
  return new Option(flags, description).argParser((text) => {
    const ms = text === "0" ? 0 : durationMs(text);
    if (ms > 0 || (zero && ms === 0)) return ms;
    throw new InvalidArgumentError(`Give a duration ${zero ? "" : "above zero, "}such as "45m", "1h30m" or "90d".`);
  });
}
