// Every address of a GitHub follows from that of its API.

const PUBLIC_WEB = 'https://github.com';
const PUBLIC_IMAGE_ORIGINS = [
  'https://private-user-images.githubusercontent.com',
  'https://user-images.githubusercontent.com',
];
/** Where github.com redirects to for the upload of a public repository. */
const PUBLIC_STORAGE_ORIGINS = [
  'https://github-production-user-asset-6210df.s3.amazonaws.com',
  'https://objects.githubusercontent.com',
];
const UPLOAD_PATH = /^\/(user-attachments\/assets|storage\/user\/\d+|[^/]+\/[^/]+\/assets\/\d+)\//;
const UPLOAD_ID = /([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?:\.\w+)?$/i;

export interface Site {
  /** Where people see it, such as `https://github.com`. */
  web: URL;
  /**
   * The id of a file that someone dropped into an issue, by its own address or its signed link; else `null`. Such a
   * file never changes, unlike one in a repository or on another site, which could be swapped after it was approved.
   */
  uploadId(address: string): string | null;
  /** Whether a download may be redirected there. */
  servesUploads(url: URL): boolean;
}

export function siteOf(apiUrl: string): Site {
  const api = new URL(apiUrl);
  const web = new URL(api.origin.replace(/\/\/api\.(?=(github\.com|[\w-]+\.ghe\.com)$)/, '//'));
  const isPublic = web.origin === PUBLIC_WEB;
  // An Enterprise Server that isolates its subdomains keeps uploads on `media`.
  const imageOrigins = isPublic ? PUBLIC_IMAGE_ORIGINS : [`${web.protocol}//media.${web.host}`];
  const isUpload = ({ origin, pathname }: URL) =>
    imageOrigins.includes(origin) || (origin === web.origin && UPLOAD_PATH.test(pathname));
  return {
    web,
    uploadId(address) {
      const url = URL.canParse(address) ? new URL(address) : null;
      return (url && isUpload(url) && UPLOAD_ID.exec(url.pathname)?.[1]?.toLowerCase()) || null;
    },
    servesUploads: (url) => isUpload(url) || (isPublic && PUBLIC_STORAGE_ORIGINS.includes(url.origin)),
  };
}
