import { generateKeyPair, randomBytes, randomUUID } from 'node:crypto';
import { isIP } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';
import { promisify } from 'node:util';
import forge from 'node-forge';

/** Either way from now: an engine's clock can be off, and an install can take hours. */
const VALIDITY_MS = 24 * 60 * 60_000;
const DNS_NAME = 2;
const IP_ADDRESS = 7;

/** A certificate authority that exists only in the worker's memory. */
export interface Authority {
  /** In PEM. */
  certificate: string;
  contextFor(host: string): SecureContext;
}

async function newKeys() {
  const { publicKey, privateKey } = await promisify(generateKeyPair)('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
  return { publicKey, privateKey };
}

function draft(commonName: string, publicKey: string): forge.pki.Certificate {
  const certificate = forge.pki.createCertificate();
  certificate.publicKey = forge.pki.publicKeyFromPem(publicKey);
  // The first byte keeps the number positive, and its encoding minimal.
  certificate.serialNumber = `01${randomBytes(15).toString('hex')}`;
  certificate.validity.notBefore = new Date(Date.now() - VALIDITY_MS);
  certificate.validity.notAfter = new Date(Date.now() + VALIDITY_MS);
  certificate.setSubject([{ name: 'commonName', value: commonName }]);
  return certificate;
}

export async function createAuthority(): Promise<Authority> {
  const [rootKeys, serverKeys] = await Promise.all([newKeys(), newKeys()]);
  const root = draft(`PatchPilot ${randomUUID()}`, rootKeys.publicKey);

  /** Python's strict checks want the key identifiers and usages. */
  function sign(certificate: forge.pki.Certificate, extensions: object[]): string {
    certificate.setIssuer(root.subject.attributes);
    certificate.setExtensions([
      ...extensions,
      { name: 'subjectKeyIdentifier' },
      { name: 'authorityKeyIdentifier', keyIdentifier: root.generateSubjectKeyIdentifier().getBytes() },
    ]);
    certificate.sign(forge.pki.privateKeyFromPem(rootKeys.privateKey), forge.md.sha256.create());
    return forge.pki.certificateToPem(certificate).replaceAll('\r', '');
  }

  function newContext(host: string): SecureContext {
    const cert = sign(draft('PatchPilot proxy', serverKeys.publicKey), [
      { name: 'keyUsage', critical: true, digitalSignature: true, keyEncipherment: true },
      { name: 'extKeyUsage', serverAuth: true },
      {
        name: 'subjectAltName',
        altNames: [isIP(host) ? { type: IP_ADDRESS, ip: host } : { type: DNS_NAME, value: host }],
      },
    ]);
    return createSecureContext({ cert, key: serverKeys.privateKey });
  }

  const contexts = new Map<string, SecureContext>();
  return {
    certificate: sign(root, [
      { name: 'basicConstraints', critical: true, cA: true, pathLenConstraint: 0 },
      { name: 'keyUsage', critical: true, keyCertSign: true },
    ]),
    contextFor(host) {
      const context = contexts.get(host) ?? newContext(host);
      contexts.set(host, context);
      return context;
    },
  };
}
