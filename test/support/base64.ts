/** A run of base64 may begin with other letters, such as the `n` of JSON's `\n`, so each alignment is tried. */
const decode = (text: string) =>
  (text.match(/[A-Za-z0-9+/]{24,}/g) ?? [])
    .flatMap((run) => [0, 1, 2, 3].map((start) => Buffer.from(run.slice(start), "base64").toString("latin1")))
    .join("\n");

/** The text, and what it holds under one or two layers of base64. Search this for secrets, as Kubernetes encodes them. */
export function withBase64Decoded(text: string) {
  const once = decode(text);
  return [text, once, decode(once)].join("\n");
}
