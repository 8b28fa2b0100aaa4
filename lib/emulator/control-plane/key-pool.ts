import { webcrypto } from "node:crypto";

export const algorithm = {
  name: "RSASSA-PKCS1-v1_5",
  modulusLength: 2048,
  publicExponent: new Uint8Array([1, 0, 1]),
  hash: "SHA-256",
};

const pool = new Map<string, Promise<webcrypto.CryptoKeyPair>>();

/** An RSA key takes a tenth of a second or more to make, so the whole process shares one for each `role`. */
export function keysFor(role: string): Promise<webcrypto.CryptoKeyPair> {
  const keys = pool.get(role) ?? webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  pool.set(role, keys);
  return keys;
}
