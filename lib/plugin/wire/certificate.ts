import { generateKeyPairSync, sign } from "node:crypto";
import { type ByteRange, template } from "./certificate-template";

export interface ServerIdentity {
  /** In DER. */
  certificate: Buffer;
  /** In PEM. */
  privateKey: string;
}

/** A new key and a self-signed certificate for it. The key never leaves this process. */
export function createServerIdentity(): ServerIdentity {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const certificate = Buffer.from(template.certificate, "base64");
  const field = ({ start, end }: ByteRange): Buffer => certificate.subarray(start, end);

  // The exported key ends with the point, after a header that the template already has.
  const keyField = field(template.publicKey);
  keyField.set(publicKey.export({ type: "spki", format: "der" }).subarray(-keyField.length));

  // An ECDSA signature is random, and so is its length. Every second one fits.
  const signatureField = field(template.signature);
  let signature: Buffer;
  do signature = sign("sha256", field(template.signedPart), privateKey);
  while (signature.length !== signatureField.length);
  signatureField.set(signature);

  return { certificate, privateKey: privateKey.export({ type: "pkcs8", format: "pem" }).toString() };
}
