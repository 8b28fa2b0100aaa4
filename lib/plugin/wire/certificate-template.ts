// Loading the X.509 library would take a sixth of every launch, so the bundler runs this file and keeps only its result.
import { AsnConvert, AsnObjectIdentifierConverter, OctetString } from "@peculiar/asn1-schema";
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
const EC_PUBLIC_KEY = "1.2.840.10045.2.1";
const P_256 = "1.2.840.10045.3.1.7";

/** The key ends with its process, so the dates add nothing. RFC 5280 gives this end for "does not expire". */
const VALIDITY = { notBefore: new Date("2000-01-01T00:00:00Z"), notAfter: new Date("9999-12-31T23:59:59Z") };

/** Of the same sizes as an uncompressed P-256 point, and as half of all P-256 signatures. */
const PUBLIC_KEY_PLACEHOLDER = Buffer.alloc(65, "K");
const SIGNATURE_PLACEHOLDER = Buffer.alloc(71, "S");

export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

/** A self-signed certificate for `localhost` that has placeholders for its public key and its signature. */
export interface CertificateTemplate {
  /** DER, in base64. */
  readonly certificate: string;
  readonly publicKey: ByteRange;
  readonly signedPart: ByteRange;
  readonly signature: ByteRange;
}

function createTemplate(): CertificateTemplate {
  const signatureAlgorithm = new AlgorithmIdentifier({ algorithm: ECDSA_WITH_SHA256 });
  const commonName = new AttributeTypeAndValue({
    type: COMMON_NAME,
    value: new AttributeValue({ utf8String: HOST_NAME }),
  });
  const name = new Name([new RelativeDistinguishedName([commonName])]);
  const hostNames = AsnConvert.serialize(new SubjectAlternativeName([new GeneralName({ dNSName: HOST_NAME })]));
  const curve = AsnObjectIdentifierConverter.toASN(P_256).toBER();

  const tbsCertificate = new TBSCertificate({
    version: Version.v3,
    serialNumber: Uint8Array.of(1).buffer,
    signature: signatureAlgorithm,
    issuer: name,
    subject: name,
    validity: new Validity(VALIDITY),
    subjectPublicKeyInfo: new SubjectPublicKeyInfo({
      algorithm: new AlgorithmIdentifier({ algorithm: EC_PUBLIC_KEY, parameters: curve }),
      subjectPublicKey: Uint8Array.from(PUBLIC_KEY_PLACEHOLDER).buffer,
    }),
    extensions: new Extensions([
      new Extension({ extnID: id_ce_subjectAltName, extnValue: new OctetString(hostNames) }),
    ]),
  });
  const signatureValue = Uint8Array.from(SIGNATURE_PLACEHOLDER).buffer;
  const der = Buffer.from(
    AsnConvert.serialize(new Certificate({ tbsCertificate, signatureAlgorithm, signatureValue })),
  );

  const rangeOf = (part: Buffer): ByteRange => ({ start: der.indexOf(part), end: der.indexOf(part) + part.length });
  return {
    certificate: der.toString("base64"),
    publicKey: rangeOf(PUBLIC_KEY_PLACEHOLDER),
    signedPart: rangeOf(Buffer.from(AsnConvert.serialize(tbsCertificate))),
    signature: rangeOf(SIGNATURE_PLACEHOLDER),
  };
}

export const template = createTemplate();
