import { generateKeyPairSync, sign } from "node:crypto";
import { AsnConvert, OctetString } from "@peculiar/asn1-schema";
import {
  AlgorithmIdentifier,
  AttributeTypeAndValue,
  AttributeValue,
  Certificate,
  Extension,
  Extensions,
  GeneralName,
  id_ce_subjectAltName,
  Name,
  RelativeDistinguishedName,
  SubjectAlternativeName,
  SubjectPublicKeyInfo,
  TBSCertificate,
  Validity,
  Version,
} from "@peculiar/asn1-x509";

const HOST_NAME = "localhost";
const COMMON_NAME = "2.5.4.3";
const ECDSA_WITH_SHA256 = "1.2.840.10045.4.3.2";
const DAY_MS = 86_400_000;

export interface ServerIdentity {
  /** In DER. */
  certificate: Buffer;
  /** In PEM. */
  privateKey: string;
}

/**
 * A new key and a self-signed certificate for it, which live as long as this process.
 * `@peculiar/x509` has a shorter way to say this, but loading it takes as long as starting Node.
 */
export function createServerIdentity(): ServerIdentity {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const signatureAlgorithm = new AlgorithmIdentifier({ algorithm: ECDSA_WITH_SHA256 });
  const commonName = new AttributeTypeAndValue({
    type: COMMON_NAME,
    value: new AttributeValue({ utf8String: HOST_NAME }),
  });
  const name = new Name([new RelativeDistinguishedName([commonName])]);
  const hostNames = AsnConvert.serialize(new SubjectAlternativeName([new GeneralName({ dNSName: HOST_NAME })]));

  const tbsCertificate = new TBSCertificate({
    version: Version.v3,
    serialNumber: Uint8Array.of(1).buffer,
    signature: signatureAlgorithm,
    issuer: name,
    subject: name,
    validity: new Validity({ notBefore: new Date(Date.now() - DAY_MS), notAfter: new Date(Date.now() + 365 * DAY_MS) }),
    subjectPublicKeyInfo: AsnConvert.parse(publicKey.export({ type: "spki", format: "der" }), SubjectPublicKeyInfo),
    extensions: new Extensions([
      new Extension({ extnID: id_ce_subjectAltName, extnValue: new OctetString(hostNames) }),
    ]),
  });
  const signature = sign("sha256", Buffer.from(AsnConvert.serialize(tbsCertificate)), privateKey);
  const signatureValue = Uint8Array.from(signature).buffer;

  return {
    certificate: Buffer.from(
      AsnConvert.serialize(new Certificate({ tbsCertificate, signatureAlgorithm, signatureValue })),
    ),
    privateKey: privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
  };
}
