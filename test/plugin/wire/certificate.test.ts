import { createPrivateKey, X509Certificate } from "node:crypto";
import { createServerIdentity } from "../../../lib/plugin/wire/certificate";

test("each identity is a new key, and a certificate for localhost that this key has signed", () => {
  // Enough of them to meet every length of signature.
  const identities = Array.from({ length: 50 }, createServerIdentity);
  expect(new Set(identities.map(({ privateKey }) => privateKey)).size).toBe(50);
  for (const identity of identities) {
    const certificate = new X509Certificate(identity.certificate);
    expect(certificate.checkPrivateKey(createPrivateKey(identity.privateKey))).toBe(true);
    expect(certificate.verify(certificate.publicKey)).toBe(true);
    expect(certificate.subjectAltName).toBe("DNS:localhost");
  }
});
