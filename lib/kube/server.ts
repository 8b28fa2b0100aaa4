import { X509Certificate } from "node:crypto";

const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Says what is wrong with an address that must be an https URL, or nothing if it is one. */
export function httpsUrlProblem(address: string): string | undefined {
  if (/^[^/]*(\/\/[^/]*)?@/.test(address)) return "must not hold a user name or password";
  if (/^https:\/\/[^\s/]\S*$/.test(address) && URL.canParse(address)) return undefined;
  return `must be a URL that starts with https://, but is ${JSON.stringify(address)}`;
}

/** It leaves the URL out, as that may hold a password. */
export function proxyUrlProblem(url: string): string | undefined {
  if (/^(https?|socks5):\/\/\S+$/.test(url) && URL.canParse(url)) return undefined;
  return "must be a URL that starts with http://, https:// or socks5://";
}

/** The certificates of a PEM bundle, or none if one is damaged. All else, such as a private key, is left out. */
export function certificatesIn(pem: string): X509Certificate[] {
  try {
    return (pem.match(PEM_CERTIFICATE) ?? []).map((block) => new X509Certificate(block));
  } catch {
    return [];
  }
}
