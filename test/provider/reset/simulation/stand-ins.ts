// The build puts these in place of the modules that deal in bytes: msgpack, YAML with certificates, TLS and files.
import type { SimulatedOvh } from "./ovh";

export const world: { ovh?: SimulatedOvh; note?: object; isKilled?(): boolean } = {};

export const leaveWipeNote = async (_kubeId: string, note: object) => void (world.isKilled!() || (world.note = note));
export const findWipeNote = async () => world.note;
export const removeWipeNote = async () => void (world.isKilled!() || (world.note = undefined));

export const parseAdminKubeconfig = (text: string) => JSON.parse(text);

export const contentsId = async ({ caFingerprint }) =>
  world.ovh!.isAnswering && caFingerprint === `ca${world.ovh!.ca}` ? `contents${world.ovh!.contents}` : undefined;

export function conform({ attributes }, fields) {
  const whole = {};
  for (const name in attributes) whole[name] = fields[name] ?? null;
  return whole;
}
export const encodeFields = (attributes, fields) => fields && conform({ attributes }, fields);
export const decodeFields = (_attributes, fields) => fields ?? null;
export const encodeJson = (fields) => fields;
export const decodeJson = (fields) => ({ ...fields });
