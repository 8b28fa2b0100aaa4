import { KeyObject, randomBytes, webcrypto } from "node:crypto";
import * as x509 from "@peculiar/x509";
import { algorithm, keysFor } from "./key-pool";

/** A certificate and its private key, as PEM. */
export interface Identity {
  readonly cert: string;
  readonly key: string;
}

const validityMs = 15 * 365 * 24 * 3_600_000;

/**
 * A cluster's CA. Nothing is generated until it is first used, which keeps thousands of clusters cheap. CAs share
 * keys, but no two with one name do: so neither another cluster nor a successor accepts what this one has signed.
 */
export class Authority {
  private issuedAt = Date.now();
  private ownCertificate?: Promise<string>;
  private firstAdministrator?: Promise<Identity>;

  constructor(
    private readonly name: string,
    private readonly generation = 0,
  ) {}

  /** The CA that a reset puts in this one's place. */
  successor(): Authority {
    return new Authority(this.name, this.generation + 1);
  }

  /** The CA's own certificate, as PEM. */
  certificate(): Promise<string> {
    this.ownCertificate ??= this.keyPair().then(({ publicKey }) =>
      this.sign(`CN=${this.name}`, publicKey, this.issuedAt, [
        new x509.BasicConstraintsExtension(true, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.digitalSignature, true),
      ]),
    );
    return this.ownCertificate;
  }

  /** Backdates the CA's certificate. The key stays, so all that it has signed remains valid. */
  age(milliseconds: number): void {
    this.issuedAt -= milliseconds;
    this.ownCertificate = undefined;
  }

  issueServer(): Promise<Identity> {
    return this.issue("CN=kube-apiserver", "server", [
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension([
        { type: "ip", value: "127.0.0.1" },
        { type: "dns", value: "localhost" },
      ]),
    ]);
  }

  issueAdministrator(): Promise<Identity> {
    const usage = new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth]);
    return this.issue("O=system:masters, CN=kubernetes-admin", `administrator ${this.generation % 2}`, [usage]);
  }

  /** The same administrator's certificate on every call. */
  administrator(): Promise<Identity> {
    return (this.firstAdministrator ??= this.issueAdministrator());
  }

  private keyPair(): Promise<webcrypto.CryptoKeyPair> {
    return keysFor(`authority ${this.generation}`);
  }

  private async issue(subject: string, role: string, extensions: x509.Extension[]): Promise<Identity> {
    const [{ publicKey, privateKey }] = await Promise.all([keysFor(role), this.keyPair()]);
    const cert = await this.sign(subject, publicKey, Date.now(), extensions);
    return { cert, key: KeyObject.from(privateKey).export({ type: "pkcs1", format: "pem" }).toString() };
  }

  private async sign(
    subject: string,
    publicKey: webcrypto.CryptoKey,
    from: number,
    extensions: x509.Extension[],
  ): Promise<string> {
    const certificate = await x509.X509CertificateGenerator.create(
      {
        serialNumber: `01${randomBytes(8).toString("hex")}`,
        subject,
        issuer: `CN=${this.name}`,
        notBefore: new Date(from),
        notAfter: new Date(from + validityMs),
        publicKey,
        signingKey: (await this.keyPair()).privateKey,
        signingAlgorithm: algorithm,
        extensions,
      },
      webcrypto,
    );
    return `${certificate.toString("pem")}\n`;
  }
}
