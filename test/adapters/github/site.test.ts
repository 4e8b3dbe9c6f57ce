import { expect, it } from '@jest/globals';
import { siteOf } from '../../../src/adapters/github/site.js';

const ID = '0a1b2c3d-0000-4000-8000-0123456789ab';
const PUBLIC = 'https://api.github.com';
const ENTERPRISE = 'https://git.example/api/v3';

it.each([
  [PUBLIC, 'https://github.com'],
  ['https://API.GitHub.com', 'https://github.com'],
  ['https://api.acme.ghe.com', 'https://acme.ghe.com'],
  ['http://git.example:8080/api/v3', 'http://git.example:8080'],
  ['https://api.example/api/v3', 'https://api.example'],
])('finds the pages of %s at %s', (apiUrl, web) => {
  expect(siteOf(apiUrl).web.origin).toBe(web);
});

it.each([
  [PUBLIC, `https://github.com/user-attachments/assets/${ID}`, ID],
  [PUBLIC, `https://GitHub.com/acme/widgets/assets/7/${ID.toUpperCase()}`, ID],
  [PUBLIC, `https://user-images.githubusercontent.com/7/123-${ID}.png`, ID],
  [PUBLIC, `https://private-user-images.githubusercontent.com/7/123-${ID}.png?jwt=x`, ID],
  [PUBLIC, `http://github.com/user-attachments/assets/${ID}`, null],
  [PUBLIC, `https://github.com.example/user-attachments/assets/${ID}`, null],
  [PUBLIC, `https://github.com@other.example/user-attachments/assets/${ID}`, null],
  [PUBLIC, `https://raw.githubusercontent.com/acme/widgets/main/${ID}.png`, null],
  [PUBLIC, `https://github.com/acme/widgets/raw/main/${ID}.png`, null],
  [PUBLIC, `https://github.com/storage/widgets/raw/main/${ID}.png`, null],
  [PUBLIC, 'docs/screenshot.png', null],
  [ENTERPRISE, `https://git.example/storage/user/7/files/${ID}`, ID],
  [ENTERPRISE, `https://media.git.example/user/7/files/${ID}?token=x`, ID],
  [ENTERPRISE, `https://git.example:8443/storage/user/7/files/${ID}`, null],
  [ENTERPRISE, `https://github.com/user-attachments/assets/${ID}`, null],
])('on %s, takes %s for the upload %s', (apiUrl, address, id) => {
  expect(siteOf(apiUrl).uploadId(address)).toBe(id);
});

it.each([
  [PUBLIC, 'https://github-production-user-asset-6210df.s3.amazonaws.com/7/x.png', true],
  [PUBLIC, 'https://other.s3.amazonaws.com/7/x.png', false],
  [ENTERPRISE, 'https://github-production-user-asset-6210df.s3.amazonaws.com/7/x.png', false],
  [ENTERPRISE, 'https://git.example/login', false],
])('on %s, a redirect to %s is followed: %s', (apiUrl, address, isFollowed) => {
  expect(siteOf(apiUrl).servesUploads(new URL(address))).toBe(isFollowed);
});
