import { randomBytes, verify } from 'node:crypto';
import { z } from 'zod';
import { Refusal, type Request } from './http.js';
import { type Level, type Permissions, type Repo, roleIn, type Token, type World } from './state.js';

const TOKEN_LIFE_MS = 60 * 60 * 1000;
const MAX_JWT_LIFE_S = 10 * 60;

const JwtHeader = z.object({ alg: z.literal('RS256') });
const JwtClaims = z.object({ iss: z.unknown().optional(), iat: z.unknown().optional(), exp: z.unknown().optional() });

/** The secret in the Authorization header, whatever its scheme. */
export function credentialOf({ headers }: Request): { scheme: string; user?: string; secret: string } | undefined {
  const [, scheme, value] = /^(\w+) (.+)$/.exec(headers.authorization ?? '') ?? [];
  if (!scheme || !value) return undefined;
  if (scheme.toLowerCase() !== 'basic') return { scheme: scheme.toLowerCase(), secret: value };
  const [user, ...password] = Buffer.from(value, 'base64').toString().split(':');
  return { scheme: 'basic', user, secret: password.join(':') };
}

/** Octokit recognises the three messages about time, word for word, as a sign of a wrong clock. */
export function requireAppJwt(world: World, request: Request): void {
  const credential = credentialOf(request);
  const claims = credential?.scheme === 'bearer' ? signedClaims(credential.secret, world.app.privateKey) : undefined;
  if (!claims || String(claims.iss) !== String(world.app.id)) {
    throw new Refusal(401, 'A JSON web token could not be decoded');
  }
  const { iat, exp } = claims;
  const nowS = world.wallClock() / 1000;
  if (!isInteger(iat) || iat > nowS) {
    throw new Refusal(
      401,
      "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued",
    );
  }
  if (!isInteger(exp) || exp <= nowS) {
    throw new Refusal(
      401,
      "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires",
    );
  }
  if (exp > nowS + MAX_JWT_LIFE_S) throw new Refusal(401, "'Expiration time' claim ('exp') is too far in the future");
}

function signedClaims(jwt: string, key: string) {
  const [header = '', claims = '', signature = ''] = jwt.split('.');
  if (!verify('sha256', Buffer.from(`${header}.${claims}`), key, Buffer.from(signature, 'base64url'))) return undefined;
  const read = (part: string): unknown => JSON.parse(Buffer.from(part, 'base64url').toString());
  return JwtHeader.safeParse(read(header)).success ? JwtClaims.safeParse(read(claims)).data : undefined;
}

function isInteger(value: unknown): value is number {
  return Number.isInteger(value);
}

/** Issues the long form of token, with the dots, dashes and underscores that a careless redaction stops at. */
export function issueToken(world: World, scope: Pick<Token, 'installationId' | 'permissions' | 'repositoryIds'>) {
  const random = (bytes: number) => randomBytes(bytes).toString('base64url');
  const header = Buffer.from('{"alg":"ES256","typ":"JWT"}').toString('base64url');
  const secret = `ghs_${world.app.id}_${header}.${random(288)}.${random(30)}-${random(15)}_${random(18)}`;
  const token: Token = { ...scope, expiresAtMs: world.nowMs() + TOKEN_LIFE_MS, isRevoked: false };
  world.tokens.set(secret, token);
  return { secret, token };
}

/** A classic token with the scope `repo`, which may do all that an App may but write checks. */
export function issueUserToken(world: World, user: string): string {
  const secret = `ghp_${randomBytes(18).toString('hex')}`;
  const permissions = { ...world.grant, checks: 'read' } as const;
  const scope = { installationId: null, user, permissions, repositoryIds: undefined };
  world.tokens.set(secret, { ...scope, expiresAtMs: Number.POSITIVE_INFINITY, isRevoked: false });
  return secret;
}

export function liveToken(world: World, secret: string): Token | undefined {
  const token = world.tokens.get(secret);
  return token && !token.isRevoked && world.nowMs() < token.expiresAtMs ? token : undefined;
}

export function requireToken(world: World, request: Request): Token {
  const credential = credentialOf(request);
  if (!credential) throw new Refusal(401, 'Requires authentication');
  const token = liveToken(world, credential.secret);
  if (!token) throw new Refusal(401, 'Bad credentials');
  return token;
}

/** Every repository is private, so one that the token does not cover seems not to exist. */
export function visibleRepo(
  world: World,
  token: Token,
  { owner = '', repo = '' }: Record<string, string>,
): Repo | undefined {
  const found = world.findRepo(owner, repo);
  if (token.user) return found && roleIn(found, token.user) !== 'none' ? found : undefined;
  const isCovered = found?.installationId === token.installationId && (token.repositoryIds?.includes(found.id) ?? true);
  return isCovered ? found : undefined;
}

export function allows(permissions: Permissions, name: string, level: Level): boolean {
  return permissions[name] === 'write' || permissions[name] === level;
}
