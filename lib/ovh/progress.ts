import { channel } from "node:diagnostics_channel";

const progress = channel("cdktf-kubecreds:progress");

/** Says what is being waited for. It goes nowhere unless the program listens. */
export function reportProgress(line: string): void {
  progress.publish(line);
}

/** Gives the function that stops listening. */
export function onProgress(listener: (line: string) => void): () => void {
  const receive = (line: unknown): void => listener(line as string);
  progress.subscribe(receive);
  return () => void progress.unsubscribe(receive);
}
